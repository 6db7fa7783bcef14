import type { FileSource, WatchEvent } from '../../index.js';
import { ATLAS_FOLDER } from '../../lib/paths/atlas-names.js';
import { keyOf } from './atlas-sheets.js';

interface Follower {
  path: string;
  onChange(): void;
}

const nameIn = (path: string): string => keyOf(path.replace(/.*[/:]/s, ''));

function tell(followers: Set<Follower>, { path }: WatchEvent): void {
  const isOfAtlas = path.includes(`${ATLAS_FOLDER}/`);
  const name = nameIn(path);
  for (const follower of followers) if (isOfAtlas || nameIn(follower.path) === name) follower.onChange();
}

/** One watcher for all the sprites of a folder. One for each would take longer than loading them. */
export class FolderWatchers {
  readonly #watched = new Map<string, { followers: Set<Follower>; stop(): void }>();

  constructor(private readonly source: FileSource) {}

  /** The follower hears of changes to its own file and to the atlases. Returns what ends that. */
  add(folder: string, follower: Follower, onError: (error: unknown) => void): () => void {
    const { followers, stop } = this.#watched.get(folder) ?? this.#start(folder, onError);
    followers.add(follower);
    return () => {
      if (!followers.delete(follower) || followers.size > 0) return;
      this.#watched.delete(folder);
      stop();
    };
  }

  #start(folder: string, onError: (error: unknown) => void): { followers: Set<Follower>; stop(): void } {
    const followers = new Set<Follower>();
    const stop = this.source.watch(folder, (event) => tell(followers, event), { onError });
    this.#watched.set(folder, { followers, stop });
    return { followers, stop };
  }
}
