// Files are decoded in workers, so a large one never holds up the page, and a damaged one can be stopped.
import { state } from '../store.js';
import { type Item, folderOf } from '../tree.js';
import type { Answer, ArtJob } from './art.js';

const WORKERS = 3;
const PATIENCE_MS = 20_000;
const LARGEST_FILE = 256 * 2 ** 20;
const LARGEST_LUMP = 4 * 2 ** 20;

const FORMATS: [RegExp, ArtJob['format']][] = [
  [/\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i, 'browser'],
  [/\.tga$/i, 'tga'],
  [/\.dds$/i, 'dds'],
  [/\.(voxels|mesh\.lua)$/i, 'mesh'],
  [/^[^.]+$|\.lmp$/i, 'lump'],
];

/** How a worker would decode the file, if one can. */
export function formatOf({ name, size, children }: Item): ArtJob['format'] | undefined {
  const format = FORMATS.find(([pattern]) => pattern.test(name))?.[1];
  return children || size === 0 || (format === 'lump' && size > LARGEST_LUMP) ? undefined : format;
}

export function jobFor(item: Item, fit: number | undefined): ArtJob {
  const palette = ['PLAYPAL', 'playpal', 'PLAYPAL.lmp', 'playpal.lmp'].find((name) =>
    state.tree.byPath.has(name),
  );
  const folder = folderOf(item.path);
  const mayBeFlat =
    /(^|\/)flats$/i.test(folder) || (folder === '' && (!!palette || /\.wad$/i.test(item.origin)));
  return { format: formatOf(item)!, path: item.path, base: location.href, palette, mayBeFlat, fit };
}

const idle: Worker[] = [];
const queue: (() => Promise<void>)[] = [];
let running = 0;

function run(job: ArtJob): Promise<Answer> {
  const worker = idle.pop() ?? new Worker('decoder.js', { type: 'module' });
  return new Promise((resolve) => {
    const giveUp = (message: string): void => {
      clearTimeout(timer);
      worker.terminate();
      resolve({ type: 'failure', message });
    };
    const timer = setTimeout(giveUp, PATIENCE_MS, 'It takes too long to decode, and may be damaged.');
    worker.onerror = () => giveUp('Its decoder has stopped.');
    worker.onmessage = ({ data }) => {
      clearTimeout(timer);
      idle.push(worker);
      resolve(data);
    };
    worker.postMessage(job);
  });
}

async function work(): Promise<void> {
  running++;
  while (queue.length > 0) await queue.shift()!();
  running--;
}

/** With `fit` it is for a thumbnail, and waits behind previews. Once `signal` has aborted, it may never answer. */
export function decode(item: Item, signal: AbortSignal, fit?: number): Promise<Answer> {
  if (item.size > LARGEST_FILE) return Promise.resolve({ type: 'failure', message: 'It is too large.' });
  return new Promise((resolve) => {
    const turn = async (): Promise<void> =>
      signal.aborted ? undefined : resolve(await run(jobFor(item, fit)));
    if (fit) queue.push(turn);
    else queue.unshift(turn);
    if (running < WORKERS) void work();
  });
}
