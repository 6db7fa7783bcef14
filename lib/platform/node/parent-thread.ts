import { parentPort } from 'node:worker_threads';
import type { Answer } from '../thread-contracts.js';

/** In a thread that `#threads` started: answers its requests, one at a time. A failure ends the thread. */
export function serveParent<Request, Reply>(answer: Answer<Request, Reply>): void {
  const port = parentPort!;
  let latest = Promise.resolve();
  port.on('message', (request: Request) => {
    latest = latest.then(async () => {
      const { reply, moved } = await answer(request);
      port.postMessage(reply, moved);
    });
    // Whether a rejection ends a thread depends on the runtime. An exception does so everywhere.
    latest.catch((error) =>
      setImmediate(() => {
        throw error;
      }),
    );
  });
}
