import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

/** Serves a folder on loopback, and counts what is asked for. With `ignoresRanges` it sends whole files. */
export async function startHost(folder) {
  const server = createServer((request, response) => {
    const path = join(folder, request.url);
    const { size, mtimeMs } = statSync(path);
    const [, first, last] = (!host.ignoresRanges && /^bytes=(\d+)-(\d*)$/.exec(request.headers.range)) || [];
    const [start, end] = [Number(first ?? 0), Math.min(last ? Number(last) : Infinity, size - 1)];
    host.asked.push(request.url.slice(1));
    if (start > end) return response.writeHead(416).end();
    host.bytes += end - start + 1;
    const range = first && { 'Content-Range': `bytes ${start}-${end}/${size}` };
    response.writeHead(first ? 206 : 200, {
      ...range,
      'Content-Length': end - start + 1,
      ...(path.endsWith('.js') && { 'Content-Type': 'text/javascript' }),
      ETag: `"${mtimeMs}"`,
    });
    createReadStream(path, { start, end }).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = {
    ignoresRanges: false,
    asked: [],
    bytes: 0,
    url: (name) => `http://127.0.0.1:${server.address().port}/${name}`,
    /** What a job fetches, and how long it takes. */
    async count(job) {
      Object.assign(host, { asked: [], bytes: 0 });
      const began = performance.now();
      await job();
      return { bytes: host.bytes, requests: host.asked.length, time: performance.now() - began };
    },
    close: () => server.close().closeAllConnections(),
  };
  return host;
}
