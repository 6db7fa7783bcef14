import { createRequire } from 'node:module';
import { join } from 'node:path';

/** Where a file of the installed package lies. No module can tell from its own place, which the bundler chooses. */
export const packageFile = (path: string): string =>
  join(createRequire(import.meta.url).resolve('jade-vfs/package.json'), '..', path);
