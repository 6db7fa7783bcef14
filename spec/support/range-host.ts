// A static host on loopback whose every answer a test can count, and bend.
import { createServer } from 'node:http';

const started = [];
afterEach(() => Promise.all(started.splice(0).map((host) => host.close())));

/** Answers as a correct server does. `changes` may replace the `status`, the `bytes`, the `range` or some `headers`. */
function answer(host, request, response, changes = {}) {
  const { bytes = host.files[request.url.slice(1).split('?')[0]], range = request.headers.range } = changes;
  if (!bytes) return response.writeHead(404).end();
  const send = (status, body, own = {}) => {
    const headers = { 'Content-Length': body.length, ...host.headers, ...own, ...changes.headers };
    response.writeHead(
      changes.status ?? status,
      Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== null)),
    );
    host.sent += Math.min(body.length, changes.cutAfter ?? Infinity);
    if (changes.cutAfter === undefined) response.end(body);
    else response.write(body.subarray(0, changes.cutAfter), () => changes.hang || response.destroy());
  };
  const match = /^bytes=(\d+)-(\d*)$/.exec(range);
  if (!match) return send(200, bytes);
  const start = Number(match[1]);
  if (start >= bytes.length)
    return send(416, new Uint8Array(), { 'Content-Range': `bytes */${bytes.length}` });
  const body = bytes.subarray(start, match[2] ? Number(match[2]) + 1 : undefined);
  send(206, body, { 'Content-Range': `bytes ${start}-${start + body.length - 1}/${bytes.length}` });
}

/** Serves a record of name to bytes until the test ends. Set `bend` to `(serve, request, response) => ...`. */
export async function startHost(files, headers = {}) {
  const server = createServer((request, response) => {
    host.requests.push(request);
    const serve = (changes) => answer(host, request, response, changes);
    if (host.bend) host.bend(serve, request, response);
    else serve();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const host = {
    files,
    headers,
    bend: undefined,
    requests: [],
    sent: 0,
    url: (name = Object.keys(files)[0]) => `http://127.0.0.1:${server.address().port}/${name}`,
    reset: () => Object.assign(host, { requests: [], sent: 0 }),
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
  started.push(host);
  return host;
}
