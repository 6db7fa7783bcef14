// For the source types that need a disk. A page that only mounts archives never loads this.
import { VfsError, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { displayUrl, isRemote } from '../../lib/paths/location.js';
import type { OptionValue, OptionValues } from '../../lib/plugins/options.js';
import type { SourceContext } from '../../lib/plugins/plugin.js';
import { HardDiskSource } from '../../sources/hard-disk/hard-disk-source.js';

/** The path that an attribute gives, which must not be a URL. */
export function localPath(written: OptionValue, type: string, context: SourceContext): string {
  const path = context.resolvePath(String(written));
  if (!isRemote(path)) return path;
  const advice = 'Pack the folder and use Type="Storage", or mark the source with Platform="node".';
  throw new VfsError(
    'EINVAL',
    `The source type ${quote(type)} needs a folder on disk, and ${quote(displayUrl(path))} is a URL. ${advice}`,
  );
}

/** `Type="HardDisk"`. */
export function createHardDisk({ path, ...options }: OptionValues, context: SourceContext): FileSource {
  return new HardDiskSource(localPath(path, 'HardDisk', context), {
    ...options,
    name: context.name,
    onWarning: context.onWarning,
  });
}
