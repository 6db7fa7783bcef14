import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Connect, ViteDevServer } from 'vite';
import { createRequestHandler } from '../../index.js';
import { Catalogue } from '../../serving/local/catalogue.js';
import { sendFile, sendText } from '../../serving/local/local-server.js';
import { type Game, isShipped } from './game.js';
import { pageConfiguration } from './page-configuration.js';
import { WATCH, type WatchMessage } from './page/open-served.js';

/** Below Vite's `base`. It holds `game.xml`, and a numbered folder for each layer. */
export const SERVED_AT = '@jade-vfs/';

/** A request's path below `base`. A server that Vite is a middleware of may have taken `base` off already. */
export function belowBase({ url = '/' }: IncomingMessage, base: string): string {
  return url.slice(url.startsWith(base) ? base.length : 1);
}

/**
 * Serves a game's layers, and tells pages of changes until the game is closed. Vite has applied its rules for hosts
 * and origins before a plugin's middleware runs.
 */
export function serveGame(server: ViteDevServer, game: Game, onError: (error: unknown) => void): void {
  const shipped = game.layers.filter(isShipped);
  const xml = pageConfiguration(
    game,
    (layer) => ({ type: 'DevServer', path: `${shipped.indexOf(layer)}/` }),
    false,
  );
  const layers = shipped.map(({ files }, number) => ({
    catalogue: new Catalogue(files),
    handle: createRequestHandler(files, { prefix: `/${number}`, onError }),
  }));

  const answer = async (url: URL, request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const layer = layers[Number(/^\/(\d+)\//.exec(url.pathname)?.[1])];
    response.setHeader('Cache-Control', 'no-store');
    if (request.method !== 'GET' && request.method !== 'HEAD')
      sendText(response.setHeader('Allow', 'GET, HEAD'), 405, 'The files are served for reading only.');
    else if (url.pathname === '/game.xml') sendText(response, 200, xml);
    else if (!layer) sendText(response, 404, 'There is no such file.');
    else if (url.search === '?jade-vfs=list') sendText(response, 200, layer.catalogue.listing());
    else await sendFile(layer.handle, url, request, response);
  };
  const middleware: Connect.NextHandleFunction = (request, response, next) => {
    const path = belowBase(request, server.config.base);
    if (!path.startsWith(SERVED_AT)) return next();
    answer(new URL(`http://localhost/${path.slice(SERVED_AT.length)}`), request, response).catch((error) => {
      if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') onError(error);
      if (response.headersSent) response.destroy();
      else sendText(response, 500, error.message);
    });
  };
  server.middlewares.use(middleware);

  if (server.config.server.watch === null) return;
  for (const [layer, { catalogue }] of layers.entries())
    catalogue.watch((line) => server.ws.send(WATCH, { layer, line } satisfies WatchMessage), onError);
  server.ws.on(WATCH, (layer: number, client) => {
    try {
      client.send(WATCH, { layer, line: layers[layer].catalogue.listing() } satisfies WatchMessage);
    } catch (error) {
      onError(error);
    }
  });
}
