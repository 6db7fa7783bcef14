import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';

/** Serves one file by range on loopback. Each answer waits `latency` ms, and all share `bytesPerSecond`. */
export async function startSlowHost(path, { latency, bytesPerSecond }) {
  const { size } = statSync(path);
  let busyUntil = 0;
  async function* throttle(chunks) {
    for await (const chunk of chunks) {
      if (bytesPerSecond) {
        busyUntil = Math.max(busyUntil, performance.now()) + (chunk.length / bytesPerSecond) * 1000;
        await sleep(busyUntil - performance.now());
      }
      yield chunk;
    }
  }
  const server = createServer(async (request, response) => {
    if (latency) await sleep(latency);
    const [range, first, last] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.range) ?? [];
    const start = !range ? 0 : first ? Number(first) : Math.max(0, size - Number(last));
    const end = Math.min(first && last ? Number(last) : Infinity, size - 1);
    response.writeHead(range ? 206 : 200, {
      'Accept-Ranges': 'bytes',
      'Content-Length': end - start + 1,
      ...(range && { 'Content-Range': `bytes ${start}-${end}/${size}` }),
    });
    if (request.method === 'HEAD') return response.end();
    // A reader that has what it wants may hang up on what it had asked for ahead.
    await pipeline(createReadStream(path, { start, end }), throttle, response).catch(() => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/game`,
    close: () => server.close().closeAllConnections(),
  };
}
