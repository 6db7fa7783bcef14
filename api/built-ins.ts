// The filters and formats that every call knows.
import { aesType } from '../filters/aes/aes-type.js';
import { deflateType } from '../filters/deflate/deflate-filter.js';
import { foreignFormats } from '../formats/foreign-formats.js';
import { jpakFormat } from '../formats/jpak/jpak-format.js';
import { VfsError } from '../lib/errors.js';
import type { CommonOptions, Plugin } from '../lib/plugins/plugin.js';

export function withBuiltIns<Options extends CommonOptions>(options: Options, more?: Plugin): Options {
  if (!Array.isArray(options.plugins ?? []))
    throw new VfsError('EINVAL', '"plugins" is a list, as in [plugin].');
  const builtIns: Plugin = {
    filters: [deflateType, aesType],
    formats: [jpakFormat, ...foreignFormats],
    ...more,
  };
  return { ...options, plugins: [...(options.plugins ?? []), builtIns] };
}
