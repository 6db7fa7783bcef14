// The source types and importers too.
import { sourceTypes } from '../configuration/source-types/source-types.js';
import { webSourceTypes } from '../configuration/source-types/web-source-types.js';
import type { CommonOptions } from '../lib/plugins/plugin.js';
import { qubicleImporter } from '../packer/importers/qubicle-importer.js';
import type { WithCacheFolder } from '../packer/input/open-input.js';
import { projectType } from '../packer/project/project-type.js';
import { isLocation } from '../sources/storage/open-storage.js';
import { withBuiltIns } from './built-ins.js';

/** For the calls that may meet a configuration. The others leave the source types out of a page's bundle. */
export function withAllBuiltIns<Options extends CommonOptions>(options: Options): Options {
  return withBuiltIns(options, {
    sources: [...sourceTypes, projectType(), ...webSourceTypes],
    importers: [qubicleImporter],
  });
}

/** For the calls that hash their inputs. What opens an input takes only an `HttpCache` as `cache`. */
export function withCacheApart<Options extends CommonOptions>(given: WithCacheFolder<Options>): Options {
  const options = withAllBuiltIns(given as Options);
  return isLocation(given.cache) ? { ...options, cache: undefined, cacheFolder: given.cache } : options;
}
