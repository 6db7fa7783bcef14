// What the development server and the Storage Packager's server have in common.
import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { VfsError } from '../../lib/errors.js';

/** The headers that the request handler looks at. */
const CONDITIONS = ['range', 'if-range', 'if-match', 'if-none-match'];

/** Whether a host, with or without its port, is this machine. Any other `Host` is a name that was made to point here. */
export function isLoopback(host = ''): boolean {
  return /^(localhost|.+\.localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i.test(host);
}

/** Listens on 127.0.0.1, and gives the server's URL. Port 0 is any free one. */
export async function listenLocally(server: Server, port: number): Promise<string> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause) => {
    const reason = cause.code === 'EADDRINUSE' ? 'another program has it' : cause.code;
    const message = `Cannot listen on port ${port}: ${reason}. Choose another with --port.`;
    throw new VfsError(cause.code, message, { cause });
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

/** Sends text that no browser takes for a page. */
export function sendText(response: ServerResponse, status: number, text: string): void {
  const headers = { 'Content-Type': 'text/plain; charset=utf-8', 'X-Content-Type-Options': 'nosniff' };
  response.writeHead(status, headers).end(text);
}

/** Has a handler from `createRequestHandler` answer a GET or HEAD as if it were for `url`. */
export async function sendFile(
  handle: (request: Request) => Promise<Response>,
  url: string | URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const given = CONDITIONS.filter((name) => name in request.headers);
  const headers = given.map((name): [string, string] => [name, String(request.headers[name])]);
  const answer = await handle(new Request(url, { method: request.method, headers }));
  response.writeHead(answer.status, Object.fromEntries(answer.headers));
  await pipeline(answer.body ?? [], response);
}
