// Packs the archives that the sample configurations name, into the folder "built".
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { diff, generateKey, pack } from 'jade-vfs';
import bundleFormat from './plugins/bundle-format.mjs';

/** A file or folder beside this script. */
export const sample = (path) => new URL(path, import.meta.url);

// The key is made once and kept, so that the saves of an earlier run can still be read.
const keyFile = sample('built/sample.key');
mkdirSync(sample('built'), { recursive: true });
if (!existsSync(keyFile)) writeFileSync(keyFile, `${generateKey()}\n`);

/** Opens the sample archives and saves. */
export const secret = readFileSync(keyFile, 'utf8').trim();

await pack(sample('assets/base'), sample('built/base.jpak'), { secret });
await diff(sample('built/base.jpak'), sample('next-version.xml'), sample('built/patch-1.jpak'), { secret });
await pack(sample('assets/engine'), sample('built/engine.bundle'), {
  format: 'bundle',
  plugins: [bundleFormat],
});
