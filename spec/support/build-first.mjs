// Tests of the CLI, the GUI and the browser build run what is in dist, so it must match the source.
import { execFileSync } from 'node:child_process';

export default function buildFirst(_, { rootDir }) {
  if (process.env.JADE_VFS_SKIP_BUILD) return;
  execFileSync(process.execPath, ['scripts/build.mjs', '--no-declarations'], {
    cwd: rootDir,
    stdio: 'inherit',
  });
}
