import { checkOptions } from '../lib/check-options.js';
import { codeOf, messageOf } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import { atlasHint } from '../lib/paths/atlas-names.js';
import type { Entry } from '../lib/source-values.js';
import { toReadableStream } from '../lib/streams/readable-stream.js';
import { type VirtualStream, withStream } from '../lib/streams/virtual-stream.js';
import { entityTagOf } from './entity-tag.js';
import { mediaTypeOf } from './media-types.js';
import { decodePath, unlessInvalid } from './url-paths.js';

/** A body up to this size is read before the answer, so that damage in it gives status 500. */
const LARGEST_AT_ONCE = 2 ** 20;

/** For `createRequestHandler`. */
export interface RequestHandlerOptions {
  /** The URL path at which the source's root lies. Default: `/`. */
  prefix?: string;
  /** MIME types by lower-case extension, such as `{ ldtk: 'application/json' }`. They replace built-in ones. */
  types?: Record<string, string>;
  /** Set on every response, in place of the handler's own of the same name. */
  headers?: Record<string, string>;
  /** Told why a request was answered with status 500. */
  onError?: (error: unknown) => void;
}

interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: BodyInit;
}

const plainText = (status: number, body: string, headers = {}): Reply => ({
  status,
  body,
  headers: { 'Content-Type': 'text/plain; charset=utf-8', ...headers },
});

/** One range of a `Range` header. Several, or nonsense, give `undefined`: the whole file is a valid answer to those. */
function parseRange(header: string | null, size: number): { start: number; end: number } | undefined {
  const [, first, last] = /^bytes=\s*(\d*)-(\d*)$/i.exec(header ?? '') ?? [];
  // No range can name the end of an empty file.
  if (!first) return last && size > 0 ? { start: Math.max(0, size - Number(last)), end: size } : undefined;
  if (last && Number(last) < Number(first)) return undefined;
  return { start: Number(first), end: last ? Math.min(Number(last) + 1, size) : size };
}

/** The status with which a condition stops the request. `If-Match` compares strongly, and `If-None-Match` weakly. */
function unmetCondition({ headers }: Request, tag: string | undefined): 304 | 412 | undefined {
  const lists = (header: string, ...tags: (string | undefined)[]): boolean | undefined =>
    headers
      .get(header)
      ?.split(',')
      .some((other) => ['*', ...tags].includes(other.trim()));
  if (lists('If-Match', tag) === false) return 412;
  return lists('If-None-Match', tag, tag && `W/${tag}`) ? 304 : undefined;
}

/** The reply to a request for a file of this size, but for its body, and the part that belongs in that. */
function plan(
  request: Request,
  size: number,
  tag: string | undefined,
): Reply & { start?: number; end?: number } {
  const headers = { 'Accept-Ranges': 'bytes', ...(tag && { ETag: tag }) };
  const status = unmetCondition(request, tag);
  if (status) return { status, headers };
  const condition = request.headers.get('If-Range');
  const takesRange = request.method === 'GET' && (condition === null || condition === tag);
  const range = takesRange ? parseRange(request.headers.get('Range'), size) : undefined;
  const { start, end } = range ?? { start: 0, end: size };
  if (range && start >= end)
    return { status: 416, headers: { ...headers, 'Content-Range': `bytes */${size}` } };
  const place = range && { 'Content-Range': `bytes ${start}-${end - 1}/${size}` };
  return {
    status: range ? 206 : 200,
    headers: { ...headers, ...place, 'Content-Length': String(end - start) },
    ...(request.method === 'GET' && { start, end }),
  };
}

async function replyWith(request: Request, stream: VirtualStream, tag: string | undefined): Promise<Reply> {
  const { start, end = 0, ...reply } = plan(request, stream.size, tag);
  if (start === undefined) await stream.close();
  else if (end - start > LARGEST_AT_ONCE) reply.body = toReadableStream(stream, { start, end });
  else
    reply.body = await withStream(stream, () => stream.read(start, end - start, { signal: request.signal }));
  return reply;
}

/** A first part with `:` is a defined path if there is one, and else a name in the root. */
function find(source: FileSource, path: string): Entry | undefined {
  return unlessInvalid(() => source.stat(path) ?? source.stat(`/${path}`));
}

async function answer(source: FileSource, request: Request, options: RequestHandlerOptions): Promise<Reply> {
  if (request.method !== 'GET' && request.method !== 'HEAD')
    return plainText(405, 'Only GET and HEAD are allowed.', { Allow: 'GET, HEAD' });
  const url = new URL(request.url);
  const root = decodePath(`/${options.prefix ?? ''}/`).replace(/\/+/g, '/');
  const asked = decodePath(url.pathname);
  const entry = `${asked}/`.startsWith(root) ? find(source, asked.slice(root.length)) : undefined;
  const file = entry?.type === 'directory' ? find(source, `${entry.path}/index.html`) : entry;
  if (file?.type !== 'file') {
    const hint = atlasHint(asked.slice(root.length), (folder) => find(source, folder));
    return plainText(404, `There is no such file.${hint}`);
  }
  if (file !== entry && !asked.endsWith('/')) {
    // The page's relative URLs need the slash. The location is relative too, so it cannot name another host.
    return { status: 302, headers: { Location: `./${url.pathname.split('/').at(-1)}/${url.search}` } };
  }
  const tag = entityTagOf(source, file.path);
  const reply = await replyWith(request, source.open(file.path), tag);
  if (reply.status >= 300) return reply;
  return { ...reply, headers: { 'Content-Type': mediaTypeOf(file.name, options.types), ...reply.headers } };
}

/**
 * Answers GET and HEAD requests with a source's files, as a static server would: for a Service Worker, Electron's
 * `protocol.handle`, or any server that speaks `Request` and `Response`. It rejects only for a cancelled request.
 */
export function createRequestHandler(
  source: FileSource,
  options: RequestHandlerOptions = {},
): (request: Request) => Promise<Response> {
  checkOptions(options, 'createRequestHandler', ['include', 'exclude']);
  return async (request) => {
    const { status, headers, body } = await answer(source, request, options).catch((error) => {
      request.signal.throwIfAborted();
      if (codeOf(error) === 'ENOENT') return plainText(404, 'There is no such file.');
      options.onError?.(error);
      return plainText(500, messageOf(error));
    });
    const all = new Headers({ 'Cache-Control': 'no-cache', 'X-Content-Type-Options': 'nosniff', ...headers });
    for (const [name, value] of Object.entries(options.headers ?? {})) all.set(name, value);
    return new Response(request.method === 'HEAD' ? null : body, { status, headers: all });
  };
}
