// Windows replaces no file that is open, and renames no folder that holds one. So that a game's own streams never stop
// its save, they are moved to a copy of what they read, which has no name once the rename is over.
import { disk } from '#disk';
import { type Fs, call } from './file-system.js';
import { isTemporaryName, temporaryPathIn } from './temporary-files.js';

/** @internal An open file that can go on reading elsewhere. */
export interface Reader {
  /** `identityOf` the file that it reads. */
  identify(): string;
  /** Resolves once it has let go of that file. */
  moveTo(copy: string): Promise<void>;
}

const readers = /* @__PURE__ */ new Set<Reader>();
/** By identity, the copies of the files that are being replaced. */
const standIns = /* @__PURE__ */ new Map<string, string>();

/** @internal A file in one state, whatever path led to it. An inode on Windows has more bits than a number holds. */
export function identityOf(
  stats: Record<'dev' | 'ino' | 'size' | 'mtimeMs', bigint>,
  device = Number(stats.dev),
): string {
  return [device, stats.ino, stats.size, stats.mtimeMs].join();
}

/** @internal One that comes while its file is being replaced reads the copy, or a reading loop would never let go. */
export function addReader(reader: Reader): void {
  if (!disk.isWindows) return;
  const copy = standIns.size > 0 && standIns.get(reader.identify());
  if (copy) reader.moveTo(copy).catch(() => {});
  readers.add(reader);
}

/** @internal */
export function deleteReader(reader: Reader): void {
  readers.delete(reader);
}

function* filesAt(fs: Fs, path: string): Generator<{ file: string; identity: string }> {
  const stats = fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });
  if (stats?.isFile()) yield { file: path, identity: identityOf(stats) };
  if (!stats?.isDirectory()) return;
  for (const name of fs.readdirSync(path))
    if (!isTemporaryName(name)) yield* filesAt(fs, disk.path.join(path, name));
}

/** @internal The files at or below a path that streams of this process have open. Only Windows needs to know. */
export function heldFilesAt(fs: Fs, path: string): { file: string; identity: string }[] {
  const held = new Set([...readers].map((reader) => reader.identify()));
  return held.size > 0 ? [...filesAt(fs, path)].filter(({ identity }) => held.has(identity)) : [];
}

/**
 * @internal Runs `step` while no stream of this process holds a file at or below the path. It is synchronous, so that no
 * read can begin in the meantime. The copies are made in the folder `spare`.
 */
export async function withoutOwnReaders(
  fs: Fs,
  path: string,
  spare: string,
  step: () => void,
): Promise<void> {
  const copies = new Map<string, { copy: string; identity: string }>();
  const pending = (): ReturnType<typeof heldFilesAt> =>
    heldFilesAt(fs, path).filter(({ file }) => !copies.has(file));
  try {
    // While one file is being copied, another may be opened.
    for (let held; (held = pending()).length > 0;) {
      for (const { file, identity } of held) {
        const copy = temporaryPathIn(spare);
        copies.set(file, { copy, identity });
        await call((done) => fs.copyFile(file, copy, done));
        standIns.set(identity, copy);
        await Promise.all(
          [...readers].map((reader) => reader.identify() === identity && reader.moveTo(copy)),
        );
      }
    }
    step();
  } finally {
    for (const { identity } of copies.values()) standIns.delete(identity);
    await Promise.allSettled([...copies.values()].map(({ copy }) => call((done) => fs.unlink(copy, done))));
  }
}
