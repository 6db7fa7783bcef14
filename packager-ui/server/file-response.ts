import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { type FileSource, toReadableStream } from '../../index.js';

/**
 * Sends a file of the work for a preview. Browsers tell images and sounds by their content, except SVG, which is
 * the one type that is named. Opened as a page, it is a download, and its policy lets nothing run or load.
 */
export async function sendFile(
  source: FileSource,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const stream = source.open(`/${path}`);
  const range = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? '');
  const start = Number(range?.[1] ?? 0);
  const end = Math.min(stream.size, range?.[2] ? Number(range[2]) + 1 : Infinity);
  if (range && start >= end) {
    await stream.close();
    return void response.writeHead(416, { 'Content-Range': `bytes */${stream.size}` }).end();
  }
  const body = toReadableStream(stream, { start, end }).values();
  // The first piece is read before the status is sent, so that damage is reported in words.
  const first = await body.next();
  response.writeHead(range ? 206 : 200, {
    'Content-Type': /\.svg$/i.test(path) ? 'image/svg+xml' : 'application/octet-stream',
    'Content-Disposition': 'attachment',
    'Content-Security-Policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    'Content-Length': end - start,
    'Accept-Ranges': 'bytes',
    ...(range && { 'Content-Range': `bytes ${start}-${end - 1}/${stream.size}` }),
  });
  if (!first.done) response.write(first.value);
  await pipeline(body, response).finally(() => stream.close());
}
