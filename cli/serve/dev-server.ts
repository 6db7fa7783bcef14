import { once } from 'node:events';
import { type IncomingMessage, type ServerResponse, createServer } from 'node:http';
import { type FileSource, createRequestHandler } from '../../index.js';
import { Catalogue } from '../../serving/local/served-catalogue.js';
import { listenLocally, sendFile, sendText } from '../../serving/local/local-server.js';
import { type ViewOptions, shippedView } from '../../packer/shipping/shipped-view.js';
import { accessFor } from './access.js';

/** How a development server runs. */
export interface DevServerSettings {
  /** 0 picks a free one. */
  port: number;
  /** Origins besides this machine's whose pages may read. */
  allowedOrigins: readonly string[];
  shipping: ViewOptions;
  warn(message: string): void;
}

/** Serves what ships of a source, its listing and its changes on 127.0.0.1. The caller closes the source. */
export async function startDevServer(
  original: FileSource,
  { port, allowedOrigins, shipping, warn }: DevServerSettings,
): Promise<{ url: string; close(): Promise<void> }> {
  const source = shippedView(original, shipping);
  const report = (error: unknown): void => warn((error as Error).message);
  const handle = createRequestHandler(source, { onError: report });
  const catalogue = new Catalogue(source, original);
  const watchers = new Set<ServerResponse>();

  const route = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const access = accessFor(request.headers, allowedOrigins);
    if ('refusal' in access) {
      warn(`Refused a request. ${access.refusal}`);
      return sendText(response, 403, access.refusal);
    }
    for (const [name, value] of Object.entries(access.headers)) response.setHeader(name, value);
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return sendText(
        response.setHeader('Allow', 'GET, HEAD'),
        405,
        'The files are served for reading only.',
      );
    const url = new URL(`http://localhost/${request.url!.slice(1)}`);
    const service = url.pathname === '/' ? url.searchParams.get('jade-vfs') : null;
    if (service === 'list' || service === 'watch') {
      const listing = catalogue.listing();
      response.writeHead(200, { 'Content-Type': 'application/x-ndjson', 'Cache-Control': 'no-store' });
      if (service === 'list' || request.method === 'HEAD') return void response.end(listing);
      watchers.add(response.on('close', () => watchers.delete(response)));
      return void response.write(listing);
    }
    if (url.pathname === '/' && !source.exists('index.html'))
      return sendText(
        response,
        200,
        `jade-vfs serves ${source.name} here. Mount it with openDevServer(url).`,
      );
    await sendFile(handle, url, request, response);
  };

  const server = createServer((request, response) => {
    route(request, response).catch((error) => {
      if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') report(error);
      if (response.headersSent) response.destroy();
      else sendText(response, 500, error.message);
    });
  });
  const url = await listenLocally(server, port);
  const stopWatching = catalogue.watch((line) => watchers.forEach((watcher) => watcher.write(line)), report);
  return {
    url,
    async close() {
      stopWatching();
      server.close().closeAllConnections();
      await Promise.all([once(server, 'close'), source.close()]);
    },
  };
}
