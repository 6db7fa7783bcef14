// npm run fuzz -- [--seconds N] [--seed N]. A failure prints the seed with which its case comes first.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { parseArgs } from 'node:util';

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '120' }, seed: { type: 'string', default: '1' } },
});
const jest = createRequire(import.meta.url).resolve('jest/bin/jest');
const { status, error } = spawnSync(
  process.execPath,
  ['--max-old-space-size=1024', jest, '-i', 'spec/reliability/fuzz'],
  {
    cwd: new URL('..', import.meta.url),
    stdio: 'inherit',
    env: { ...process.env, FUZZ_SECONDS: values.seconds, FUZZ_SEED: values.seed },
    // A parser that loops for ever never gives Jest's own timer a turn.
    timeout: (Number(values.seconds) + 120) * 1000,
    killSignal: 'SIGKILL',
  },
);
if (error) console.error(`The run did not end, so a parser hangs: ${error.message}`);
process.exitCode = status ?? 1;
