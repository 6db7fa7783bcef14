// Development. Changes come through Vite's own socket: a request held open for each layer would soon use up the six
// connections that a browser allows to one host, across all its tabs.
import type { Vfs } from 'jade-vfs';
import { openConfiguration } from './open-configuration.js';
import type { OpenVfsOptions } from './open-options.js';
import { withOpeningProgress } from './opening-progress.js';

/** The page asks with a layer's number. The answer is its listing, and then each change, as `jade-vfs serve` sends them. */
export const WATCH = 'jade-vfs:watch';

/** One line for one layer. */
export interface WatchMessage {
  layer: number;
  line: string;
}

/** What is used of `import.meta.hot`. */
interface Socket {
  on(event: string, listener: (message: WatchMessage) => void): void;
  off(event: string, listener: (message: WatchMessage) => void): void;
  send(event: string, layer: number): void;
}

function changesOf(layer: number, socket: Socket, signal: AbortSignal | null | undefined): Response {
  const lines = new TextEncoderStream();
  const writer = lines.writable.getWriter();
  const stop = (): void => socket.off(WATCH, listener);
  const listener = (message: WatchMessage): void => {
    if (message.layer === layer) writer.write(message.line).catch(stop);
  };
  socket.on(WATCH, listener);
  socket.send(WATCH, layer);
  signal?.addEventListener('abort', () => (stop(), writer.close().catch(stop)));
  return new Response(lines.readable);
}

/** Mounts what Vite's server serves below `root`. */
export async function openServed(
  root: string,
  socket: Socket,
  secrets: Record<string, string>,
  options: OpenVfsOptions,
): Promise<Vfs> {
  const send: typeof fetch = async (url, init) => {
    const layer = /^(\d+)\/\?jade-vfs=watch$/.exec(String(url).replace(root, ''))?.[1];
    return layer ? changesOf(Number(layer), socket, init?.signal) : (options.fetch ?? fetch)(url, init);
  };
  const vfs = await withOpeningProgress(options, 1, (all) =>
    openConfiguration(`${root}game.xml`, secrets, {
      ...all,
      cache: undefined,
      // Loose files are not signed.
      publicKey: undefined,
      fetch: send,
    }),
  );
  // Names follow the server only while something watches.
  vfs.watch('', () => {});
  return vfs;
}
