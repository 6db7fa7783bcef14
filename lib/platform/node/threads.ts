import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Threads } from '../thread-contracts.js';

function createWorker(script: string): Worker | undefined {
  try {
    // It gets none of the program's flags, preloaded modules or standard streams.
    return new Worker(script, { eval: true, execArgv: [], env: {}, stdout: true, stderr: true });
  } catch {
    // Electron's renderers have no threads, Node's permissions may forbid them, and a system can run out of them.
    return undefined;
  }
}

export const threads: Threads = {
  cores: availableParallelism,

  start(script, { onReply, onDeath }) {
    const worker = createWorker(script);
    if (!worker) return undefined;
    let isWanted = true;
    const die = (error: unknown): void => {
      if (isWanted) onDeath(error);
      isWanted = false;
    };
    worker
      .on('message', (reply) => isWanted && onReply(reply))
      .on('messageerror', die)
      .on('error', die)
      .on('exit', (code) => die(new Error(`It ended with the exit code ${code}.`)));
    return {
      send: (request, moved) => worker.postMessage(request, moved),
      async stop() {
        isWanted = false;
        await worker.terminate();
      },
    };
  },
};
