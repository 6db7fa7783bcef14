import { randomBytes, randomUUID, timingSafeEqual } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { type IncomingMessage, type ServerResponse, createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { isLoopback, listenLocally, sendText } from '../../serving/local/local-server.js';
import { packageFile } from '../../serving/local/package-file.js';
import type { Progress, VfsError } from '../../index.js';
import type { Settings } from './inputs.js';
import { answerGame } from './live-route.js';
import { Packager } from './packager.js';
import { sendPreview } from './preview.js';
import type { Message } from './protocol.js';

const PROGRESS_EVERY_MS = 80;

/** The files of the built page. */
const PAGE_FILE = /^[\w-]+\.(html|js|css)$/;
const TYPES: Record<string, string> = { html: 'text/html', js: 'text/javascript', css: 'text/css' };

const GUARDS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self' blob:; " +
    "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cache-Control': 'no-store',
};

/** A running Storage Packager. */
export interface PackagerServer {
  /** The address to open. Whoever knows it can read and write the user's files. */
  url: string;
  /** An address that leads to `url` once, for a command line, which other users of the machine can see. */
  oneTimeUrl(): string;
  /** Returns the project file in which unsaved work was put, if there was any. */
  close(): Promise<string | undefined>;
}

interface Service {
  packager: Packager;
  token: string;
  /** Stands for the token in one request. */
  ticket?: string;
  /** The calls that can be cancelled, by id. */
  running: Map<string, AbortController>;
}

/** Refuses other sites, also those on this machine. */
function isOwn({ headers: { host, origin } }: IncomingMessage): boolean {
  return isLoopback(host) && (origin === undefined || origin === `http://${host}`);
}

const newToken = (): string => randomBytes(16).toString('hex');

function isToken(given: string, token: string): boolean {
  return Buffer.byteLength(given) === token.length && timingSafeEqual(Buffer.from(given), Buffer.from(token));
}

/** Answers with lines of JSON: progress, then a result or a failure. Hanging up cancels the call too. */
async function answerCall(
  { packager, running }: Service,
  name: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  let body: object;
  try {
    body = Object(JSON.parse(await text(request)));
  } catch {
    // The parser's own message would quote the body, which may hold a password.
    return sendText(response, 400, 'A call takes JSON.');
  }
  const cancel = new AbortController();
  const id = randomUUID();
  running.set(id, cancel);
  response.on('close', () => {
    running.delete(id);
    cancel.abort();
  });
  response.writeHead(200, { 'Content-Type': 'application/x-ndjson', 'Call-Id': id }).flushHeaders();
  const send = (message: Message): void => void response.write(`${JSON.stringify(message)}\n`);
  let reportAt = 0;
  const onProgress = (progress: Progress): void => {
    if (Date.now() < reportAt) return;
    reportAt = Date.now() + PROGRESS_EVERY_MS;
    send({ progress });
  };
  try {
    send({ result: await packager.call(name, body, { signal: cancel.signal, onProgress }) });
  } catch (error) {
    const { code = 'EIO', message, path } = error as VfsError;
    const lacksPlugin = code === 'ERR_VFS_UNSUPPORTED' && message.includes('plugin');
    const advice = lacksPlugin ? ' Start the packager again with: jade-vfs gui --plugin <file>' : '';
    send({ failure: { code, message: message + advice, path } });
  }
  response.end();
}

async function answer(service: Service, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { packager, token, running } = service;
  for (const [name, value] of Object.entries(GUARDS)) response.setHeader(name, value);
  const { pathname, searchParams } = new URL(request.url!, 'http://127.0.0.1');
  const [, given, ...rest] = pathname.split('/');
  if (`${request.method} ${rest}` === 'POST live' && isToken(given, packager.live.token))
    return answerGame(packager.live, request, response);
  const hasTicket = service.ticket !== undefined && isToken(given, service.ticket);
  if (!isOwn(request) || !(hasTicket || isToken(given, token))) {
    return sendText(response, 403, 'Open the whole address that "jade-vfs gui" printed.');
  }
  if (hasTicket) service.ticket = undefined;
  if (hasTicket || rest.length === 0) return void response.writeHead(303, { Location: `/${token}/` }).end();

  const route = `${request.method} ${rest[0]}`;
  const path = searchParams.get('path') ?? '';
  if (route === 'POST call') return answerCall(service, rest[1], request, response);
  if (route === 'DELETE call') {
    running.get(rest[1])?.abort();
    return void response.writeHead(204).end();
  }
  if (route === 'GET file') return sendPreview(packager.work(), path, request, response);
  if (route === 'PUT drop') {
    await packager.drops.receive(searchParams.get('folder') ?? '', path, request);
    return void response.writeHead(204).end();
  }
  const page = request.method === 'GET' && PAGE_FILE.exec(rest.join('/') || 'index.html');
  const content = page && (await readFile(packageFile(`dist/packager/${page[0]}`)).catch(() => {}));
  if (!content) return sendText(response, 404, 'There is nothing here.');
  response.writeHead(200, { 'Content-Type': `${TYPES[page[1]]}; charset=utf-8` }).end(content);
}

/** Starts the packager on the loopback interface, under a random token. Port 0 is any free one. */
export async function startPackager(
  source: string | undefined,
  { port, ...settings }: Settings & { port: number },
): Promise<PackagerServer> {
  const packager = new Packager(settings);
  if (source !== undefined) await packager.start(source);
  const token = newToken();
  const service: Service = { packager, token, running: new Map() };
  // A dropped file may take any time to arrive.
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    answer(service, request, response).catch((error: VfsError) => {
      if (response.headersSent) response.destroy();
      else sendText(response, { ENOENT: 404, EINVAL: 400 }[error.code as string] ?? 500, error.message);
    });
  });
  const root = await listenLocally(server, port).catch(async (error) => {
    await packager.close();
    throw error;
  });
  return {
    url: `${root}${token}/`,
    oneTimeUrl: () => `${root}${(service.ticket = newToken())}`,
    close() {
      server.close().closeAllConnections();
      return packager.close();
    },
  };
}
