import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import type { Connect, ViteDevServer } from 'vite';
import { createRequestHandler } from '../../index.js';
import { shippedView } from '../../packer/shipping/shipped-view.js';
import { Catalogue } from '../../serving/local/served-catalogue.js';
import { sendFile, sendText } from '../../serving/local/local-server.js';
import { type Game, type ShippedLayer, isShipped } from './game.js';
import { pageConfiguration } from './page-configuration.js';
import { WATCH, type WatchMessage } from './page/open-served.js';
import { isAllowedHost, isDenied } from './server-rules.js';

/** Below Vite's `base`. It holds `game.xml`, and a numbered folder for each layer. */
export const SERVED_AT = '@jade-vfs/';

/** A request's path below `base`. A server that Vite is a middleware of may have taken `base` off already. */
export function belowBase({ url = '/' }: IncomingMessage, base: string): string {
  return url.slice(url.startsWith(base) ? base.length : 1);
}

interface ServedLayer {
  catalogue: Catalogue;
  handle(request: Request): Promise<Response>;
}

function serveLayer(
  { config }: ViteDevServer,
  layer: ShippedLayer,
  prefix: string,
  onError: (error: unknown) => void,
): ServedLayer {
  const denied = new Set<string>();
  const denies = (path: string, pathOnDisk: string | undefined): boolean => {
    const places = [join(layer.location ?? config.root, path), pathOnDisk];
    if (!places.some((place) => place && isDenied(config, place))) return false;
    if (!denied.has(path.toLowerCase()))
      onError({
        message: `"${path}" is not served, since Vite's "server.fs.deny" names it. Change that list to serve it.`,
      });
    denied.add(path.toLowerCase());
    return true;
  };
  const view = shippedView(layer.files, { ...layer.rule, denies, onWarning: onError });
  const answer = createRequestHandler(view, { prefix, onError });
  return {
    catalogue: new Catalogue(view, layer.files),
    async handle(request) {
      const response = await answer(request);
      const path = unescape(new URL(request.url).pathname.slice(prefix.length + 1));
      const isRefused = response.status === 404 && denied.has(path.toLowerCase());
      return isRefused ? new Response('"server.fs.deny" names this file.', { status: 403 }) : response;
    },
  };
}

/** Serves what ships of a game's layers, and tells pages of changes until the game is closed. */
export function serveGame(server: ViteDevServer, game: Game, onError: (error: unknown) => void): void {
  const shipped = game.layers.filter(isShipped);
  const xml = pageConfiguration(
    game,
    (layer) => ({ type: 'DevServer', path: `${shipped.indexOf(layer)}/` }),
    false,
  );
  const layers = shipped.map((layer, number) => serveLayer(server, layer, `/${number}`, onError));

  const answer = async (url: URL, request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const layer = layers[Number(/^\/(\d+)\//.exec(url.pathname)?.[1])];
    response.setHeader('Cache-Control', 'no-store');
    if (!isAllowedHost(server.config, request.headers.host))
      sendText(response, 403, 'This host is not in "server.allowedHosts".');
    else if (request.method !== 'GET' && request.method !== 'HEAD')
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
