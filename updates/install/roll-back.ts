import { VfsError, explain, quote } from '../../lib/errors.js';
import { isRemote } from '../../lib/paths/location.js';
import { isLocation } from '../../sources/storage/open-storage.js';
import { outputPath } from '../archive-output.js';
import { InstallPlace } from './install-place.js';
import type { RollBackOptions } from './pull-options.js';

/** It only renames, and so needs no secret. */
export async function rollBack(to: string | URL, options: RollBackOptions): Promise<void> {
  if (!isLocation(to) || isRemote(to))
    throw new VfsError('EINVAL', 'rollBack takes the path of an installed archive.');
  try {
    const place = new InstallPlace(outputPath(to)!, options);
    await place.changing(() => place.rollBack());
  } catch (error) {
    throw explain(error, `Cannot roll back ${quote(String(to))}`, {}, options.signal);
  }
}
