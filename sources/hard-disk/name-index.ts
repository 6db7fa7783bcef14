import type { Stats } from 'node:fs';
import { disk } from '#disk';
import { fold } from '../../lib/paths/fold.js';
import { type Fs, unlessMissing } from '../../io/disk/file-system.js';
import { isTemporaryName } from '../../io/disk/temporary-files.js';

/** A folder with no more names than this is read for each question, which costs little and cannot be stale. */
const MOST_READ_EACH_TIME = 128;
/** A second change within one tick of the disk's clock leaves the folder's time as it is. */
const TICK_MS = 20;
/** The tick of a disk that keeps whole seconds, such as FAT. */
const LONG_TICK_MS = 2000;
/** A patched listing is read again once it has given one answer for so many of its names, or has aged. */
const NAMES_PER_ANSWER = 4;
const LIFE_MS = 1000;
const LIFE_MS_PER_NAME = 0.02;

interface Listing {
  /** By folded name. */
  spellings: Map<string, string[]>;
  stamp: string;
  /**
   * `settled`: the stamp shows any later change. `fresh`: it was read within a tick of a change. `patched`: the source
   * has changed the folder itself, so the stamp cannot show what others did in that very moment.
   */
  trust: 'settled' | 'fresh' | 'patched';
  answersLeft: number;
  expiry: number;
}

/** Which of a call's paths it takes away and which it makes, by their places among its arguments. */
const EFFECTS: Record<string, { gone?: number; made?: number }> = {
  open: { made: 0 },
  mkdir: { made: 0 },
  link: { made: 1 },
  rename: { gone: 0, made: 1 },
  renameSync: { gone: 0, made: 1 },
  unlink: { gone: 0 },
  rmdir: { gone: 0 },
  rm: { gone: 0 },
};

/**
 * @internal Finds a name's spellings in a live folder at a cost that does not grow with the folder. A large folder's
 * names are kept for as long as one `stat` says that it is unchanged.
 */
export class NameIndex {
  /** By real path. */
  readonly #listings = new Map<string, Listing>();
  /** How many of the source's own calls are changing each folder right now. */
  readonly #busy = new Map<string, number>();

  constructor(private readonly fs: Fs) {}

  /** The names in a real folder that equal `name` but for case. */
  spellings(folder: string, name: string): readonly string[] {
    const key = fold(name);
    const kept = this.#listings.get(folder);
    const isCurrent = kept && (this.#busy.has(folder) || kept.stamp === this.#look(folder).stamp);
    if (isCurrent) {
      const known = kept.spellings.get(key);
      // A file in the very spelling wins over any other, so a save that is written now and then needs no listing.
      if (kept.trust === 'patched' && known?.includes(name) && this.#statOf(folder, name)?.isFile())
        return known;
      // Where the disk ignores case, this alone finds any new name, even if folders have no times, as on FAT in Windows.
      if (isTrusted(kept) && (known || !this.#statOf(folder, name))) return known ?? [];
    }

    const start = Date.now();
    const all = unlessMissing(() => this.fs.readdirSync(folder)) ?? [];
    const names = all.filter((other) => !isTemporaryName(other));
    this.#listings.delete(folder);
    if (names.length <= MOST_READ_EACH_TIME) return names.filter((other) => fold(other) === key);
    const { stamp, time } = this.#look(folder);
    const isSettled =
      start - time > (time % 1000 === 0 ? LONG_TICK_MS : TICK_MS) || time > Date.now() + LONG_TICK_MS;
    const isOwn = this.#busy.has(folder) || (isCurrent && kept.trust === 'patched');
    const listing: Listing = {
      spellings: new Map(),
      stamp,
      trust: isSettled ? 'settled' : isOwn ? 'patched' : 'fresh',
      answersLeft: names.length / NAMES_PER_ANSWER,
      expiry: performance.now() + LIFE_MS + names.length * LIFE_MS_PER_NAME,
    };
    for (const other of names) patch(listing, other, true);
    this.#listings.set(folder, listing);
    return listing.spellings.get(key) ?? [];
  }

  /** The file system for the source's own changes. Each one patches the listings, in place of outdating them. */
  tracking(): Fs {
    return new Proxy(this.fs, {
      get: (fs, method: string) => {
        const original = (fs[method as keyof Fs] as (...parameters: unknown[]) => unknown)?.bind(fs);
        const effect = EFFECTS[method];
        if (!original || !effect) return original;
        return (...parameters: unknown[]) => {
          if (method === 'open' && parameters[1] === 'r') return original(...parameters);
          const [gone, made] = [effect.gone, effect.made].map((at) => parameters[at!] as string | undefined);
          const end = this.#begin(gone, made);
          try {
            if (method.endsWith('Sync')) return (original(...parameters), end(true));
            const done = parameters.pop() as (error: unknown, value: unknown) => void;
            original(...parameters, (error: unknown, value: unknown) => (end(!error), done(error, value)));
          } catch (error) {
            end(false);
            throw error;
          }
        };
      },
    });
  }

  #begin(gone: string | undefined, made: string | undefined): (hasLanded: boolean) => void {
    const { dirname, basename } = disk.path;
    const changes = [gone, made].flatMap((path, isMade) => (path ? { path, isMade: isMade === 1 } : []));
    for (const { path } of changes) {
      const folder = dirname(path);
      const [listing, busy] = [this.#listings.get(folder), this.#busy.get(folder) ?? 0];
      if (listing && busy === 0 && listing.stamp !== this.#look(folder).stamp) this.#listings.delete(folder);
      else if (listing) listing.trust = 'patched';
      this.#busy.set(folder, busy + 1);
    }
    return (hasLanded) => {
      for (const { path, isMade } of changes) {
        const folder = dirname(path);
        const [listing, busy] = [this.#listings.get(folder), this.#busy.get(folder)! - 1];
        if (busy > 0) this.#busy.set(folder, busy);
        else this.#busy.delete(folder);
        this.#listings.delete(path);
        if (!listing) continue;
        if (hasLanded && !isTemporaryName(basename(path))) patch(listing, basename(path), isMade);
        listing.trust = 'patched';
        if (busy === 0) listing.stamp = this.#look(folder).stamp;
      }
    };
  }

  #statOf(folder: string, name: string): Stats | undefined {
    if (isTemporaryName(name)) return undefined;
    return unlessMissing(() => this.fs.lstatSync(disk.path.join(folder, name), { throwIfNoEntry: false }));
  }

  /** A folder that cannot be looked at gets a stamp that never matches. Reading it then says why. */
  #look(folder: string): { stamp: string; time: number } {
    try {
      const { size, mtimeMs, ctimeMs, birthtimeMs } = this.fs.statSync(folder);
      return { stamp: [size, mtimeMs, ctimeMs, birthtimeMs].join(), time: Math.max(mtimeMs, ctimeMs) };
    } catch {
      return { stamp: String(Math.random()), time: Date.now() };
    }
  }
}

function isTrusted(listing: Listing): boolean {
  if (listing.trust !== 'patched') return listing.trust === 'settled';
  return listing.answersLeft-- > 0 && performance.now() < listing.expiry;
}

function patch({ spellings }: Listing, name: string, isThere: boolean): void {
  const key = fold(name);
  const names = spellings.get(key)?.filter((other) => other !== name) ?? [];
  if (isThere) names.push(name);
  if (names.length > 0) spellings.set(key, names);
  else spellings.delete(key);
}
