import { once } from 'node:events';
import { createReadStream, statSync } from 'node:fs';
import { createServer } from 'node:http';

/** Serves one file by range on loopback, and counts the requests and the bytes that they ask for. */
export async function startCountingHost(path) {
  const { size } = statSync(path);
  const counts = { requests: 0, bytes: 0 };
  const server = createServer((request, response) => {
    const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range);
    const [start, end] = [Number(first), Math.min(last ? Number(last) : Infinity, size - 1)];
    counts.requests++;
    counts.bytes += end - start + 1;
    response.writeHead(206, {
      'Content-Range': `bytes ${start}-${end}/${size}`,
      'Content-Length': end - start + 1,
    });
    createReadStream(path, { start, end }).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/game.jpak`,
    counts,
    close: () => server.close().closeAllConnections(),
  };
}
