import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../../support/trees.js';

/** Only there to end a job that hangs. */
const LONGEST_STEP_MS = 180_000;

/** Starts a program in a group of its own, which `stop` ends. Output goes to a file, since Wine cannot write to a pipe. */
export function startProgram([program, ...parameters], options) {
  const log = join(tempFolder(), 'log');
  const descriptor = openSync(log, 'a');
  const child = spawn(program, parameters, {
    ...options,
    detached: true,
    stdio: ['ignore', descriptor, descriptor],
  });
  closeSync(descriptor);
  // A group of its own does not get Ctrl-C. This shell ends it when its input closes, as it does when Jest is gone.
  const guard = spawn('sh', ['-c', `read _; kill -TERM -${child.pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.on('close', () => guard.kill());
  const ended = once(child, 'exit').then(([status, signal]) => status ?? signal);
  return {
    ended,
    output: () => readFileSync(log, 'utf8'),
    async stop(signal = 'SIGKILL') {
      try {
        process.kill(-child.pid, signal);
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
      await ended;
    },
  };
}

/** What the promise gives, or a sentence if it takes too long. */
export function unlessHung(promise) {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, LONGEST_STEP_MS, 'It never ended.')));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}
