// Tests of the CLI, the GUI and the browser build run what is in dist, so it must match the source.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export default function buildForTests() {
  if (process.env.JADE_VFS_SKIP_BUILD) return;
  execFileSync(process.execPath, [fileURLToPath(new URL('compile.mjs', import.meta.url))], {
    stdio: 'inherit',
  });
}
