// The entry `jade-vfs/pixi`.
import { Assets, DOMAdapter, type LoaderParser, loadTextures, path as urls } from 'pixi.js';
import { type FileSource, VfsError } from '../../index.js';
import { type AttachOptions, Attachment } from '../attachment/attachment.js';
import { intercept } from '../attachment/intercept.js';
import { mediaTypeOf } from '../../serving/media-types.js';
import { takeOverParser } from './parsers.js';

export type { AttachOptions };

let lastPage: { base: string; folder: string } | undefined;

/** PixiJS has its own idea of the page's folder, and resolves URLs against that. It is slow to work out. */
function pageFolder(): string {
  const base = DOMAdapter.get().getBaseUrl();
  if (lastPage?.base !== base) lastPage = { base, folder: urls.toAbsolute('./') };
  return lastPage.folder;
}

/** Makes PixiJS's `Assets` read from the source. A path that it lacks goes to the network. Returns what undoes it. */
export function attach(source: FileSource, options?: AttachOptions): () => void {
  const files = new Attachment(source, options, { page: pageFolder, base: () => Assets.resolver.basePath });
  // Parsers are told apart by their ids. Without those, images would go to the network.
  if (!loadTextures.id) throw new VfsError('ERR_VFS_UNSUPPORTED', 'attach needs PixiJS 8.12 or later.');

  // JSON, text, SVG, bitmap fonts and most plugins ask the adapter.
  const undoFetch = intercept(DOMAdapter.get(), 'fetch', async (_, fetch, url, init) => {
    const path = (init?.method ?? 'GET') === 'GET' ? files.findOrSprite(url) : undefined;
    if (path !== undefined) await files.atlases.refuse(path);
    if (path === undefined || !source.exists(path)) return fetch(url, init);
    const bytes = await files.read(path, init?.signal ?? undefined);
    return new Response(bytes, { headers: { 'Content-Type': mediaTypeOf(path) } });
  });
  files.untilDetached(undoFetch);

  // A game may add parsers at any time, as by importing `pixi.js/ktx2`.
  const seen = new WeakSet<LoaderParser>();
  const undoLoad = intercept(Assets.loader, 'load', (loader, load, ...args) => {
    for (const parser of loader.parsers) {
      if (!seen.has(parser)) takeOverParser(files, parser);
      seen.add(parser);
    }
    return load(...args);
  });
  files.untilDetached(undoLoad);
  return files.detach;
}
