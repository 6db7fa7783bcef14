// Vite serves all of its root in development, so `assets/hero.png` loads there, and is missing only after a build.
import { existsSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join, relative } from 'node:path';
import { unescape } from 'node:querystring';
import { type ViteDevServer, normalizePath } from 'vite';
import { belowBase } from './development.js';
import { type Game, isShipped } from './game.js';

/** As an engine asks for a file. What HTML and CSS name, a build finds by itself. */
const isFromLoader = ({ headers }: IncomingMessage): boolean =>
  headers['sec-fetch-mode'] === 'cors' && ['empty', 'image'].includes(String(headers['sec-fetch-dest']));

/** Warns of the first request that goes around the `Vfs` for a file of the game. */
export function noticeLooseRequests(
  { middlewares, config }: ViteDevServer,
  game: Game,
  warn: (warning: { message: string }) => void,
): void {
  let folders = game.layers
    .filter(isShipped)
    .flatMap(({ location }) => (location ? `${normalizePath(relative(config.root, location))}/` : []));
  middlewares.use((request, _, next) => {
    const path = unescape(belowBase(request, config.base).split('?')[0]);
    const folder = folders.find((other) => path.startsWith(other));
    if (folder && isFromLoader(request) && existsSync(join(config.root, path))) {
      folders = [];
      warn({
        message: `The page fetched "${path}" from Vite, and not from the Vfs. Unless the code imports that URL, a build will lack it. Leave "${folder}" out of the path, and call attach before loading.`,
      });
    }
    next();
  });
}
