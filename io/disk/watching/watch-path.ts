import { disk } from '#disk';
import { realPath } from '../file-system.js';
import { subscribe } from './watched-place.js';

/** As many as Linux follows. More are a circle. */
const MOST_LINKS = 40;

/** @internal For `watchPath`. */
export interface WatchPathOptions {
  /** Also reports what lies directly in the folder at the path. */
  looksInside?: boolean;
  /** Leaves out the places for which it is false. */
  only?: (path: string) => boolean;
}

/** Where a path leads, whether or not anything is there. `links` gets the real path of each link on the way. */
function follow(path: string, links: string[]): string {
  const { dirname, basename, join, resolve } = disk.path;
  if (dirname(path) === path) return path;
  const folder = follow(dirname(path), links);
  const here = join(folder, basename(path));
  let target: string;
  try {
    target = disk.fs.readlinkSync(here);
  } catch {
    return here;
  }
  return links.push(here) > MOST_LINKS ? here : follow(resolve(folder, target), links);
}

/** The links on the way along an absolute path, and then its end. */
function placesOn(path: string): string[] {
  let real: string | undefined;
  try {
    real = realPath(disk.fs, path);
  } catch {
    // A folder on the way cannot be read for now. Its parent's watcher sees that change.
  }
  if (real === path) return [path];
  const links: string[] = [];
  const end = follow(path, links);
  return [...links, real ?? end];
}

/**
 * @internal Reports when what an absolute path leads to may have been made, changed, replaced or removed, which a change
 * to a folder or link on the way does too. Returns a function that stops it.
 */
export function watchPath(
  path: string,
  onChange: () => void,
  onError: (error: unknown) => void,
  { looksInside = false, only = () => true }: WatchPathOptions = {},
): () => void {
  let stops: (() => void)[] = [];
  const report = (name?: string): void => {
    if (name === undefined) subscribeToAll();
    onChange();
  };
  const subscribeToAll = (): void => {
    const old = stops;
    const places = placesOn(path);
    stops = places
      .filter(only)
      .map((place) =>
        subscribe(place, { looksInside: looksInside && place === places.at(-1), onChange: report, onError }),
      );
    old.forEach((stop) => stop());
  };
  subscribeToAll();
  return () => stops.forEach((stop) => stop());
}
