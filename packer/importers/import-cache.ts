import { digest } from '#digest';
import { disk } from '#disk';
import { runtime } from '#runtime';
import { type Bytes, concat, encodeText, toHex } from '../../lib/bytes/bytes.js';
import { messageOf, quote } from '../../lib/errors.js';
import type { Importer } from '../../lib/plugins/importer.js';
import type { Warning } from '../../lib/source-values.js';
import { withOutput } from '../../lib/streams/virtual-stream.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';

/** What an importer made of one file, by clean path. */
export type Imported = [path: string, bytes: Bytes][];

const UNUSED_FOR_MS = 30 * 24 * 3600 * 1000;
const HASH_LENGTH = 64;

/** For each importer without a `version`: an id for this run, and by path the latest result. */
const unversioned = new WeakMap<Importer, { id: string; results: Map<string, [key: string, Imported]> }>();

function memoryOf(importer: Importer): NonNullable<ReturnType<typeof unversioned.get>> {
  if (!unversioned.has(importer))
    unversioned.set(importer, { id: toHex(digest.random(16)), results: new Map() });
  return unversioned.get(importer)!;
}

/** Differs whenever the importer's code may. Nothing but a `version` says that it is the same in another run. */
export const revisionOf = (importer: Importer): string | number => importer.version ?? memoryOf(importer).id;

function defaultFolder(): string | undefined {
  const setting = (name: string): string | undefined => runtime.environmentVariable(name) || undefined;
  const home = setting('HOME');
  const caches =
    setting('XDG_CACHE_HOME') ?? setting('LOCALAPPDATA') ?? (home && disk.path.join(home, '.cache'));
  return setting('JADE_VFS_CACHE') ?? (caches && disk.path.join(caches, 'jade-vfs'));
}

/**
 * Results on disk, a file for each: the SHA-256 of the rest in hexadecimal, a line of JSON with the paths and sizes, and
 * the contents. One that is damaged counts as absent. The results of an importer without a `version` stay in memory.
 */
export class ImportCache {
  #folder: string | undefined;
  #isSwept = false;

  constructor(private readonly onWarning?: (warning: Warning) => void) {
    const folder = defaultFolder();
    this.#folder = folder && disk.path.resolve(folder, 'imports');
  }

  async get(importer: Importer, input: string, key: string): Promise<Imported | undefined> {
    if (importer.version === undefined) {
      const [latest, files] = memoryOf(importer).results.get(input) ?? [];
      return latest === key ? files : undefined;
    }
    const path = this.#folder && disk.path.join(this.#folder, key);
    const file = path && (await disk.fs.promises.readFile(path).catch(() => undefined));
    if (!file) return undefined;
    const body = file.subarray(HASH_LENGTH);
    if (file.toString('latin1', 0, HASH_LENGTH) !== (await digest.sha256(body))) return undefined;
    await disk.fs.promises.utimes(path, new Date(), new Date()).catch(() => {});
    let at = body.indexOf('\n') + 1;
    const sizes = JSON.parse(body.toString('utf8', 0, at)) as [string, number][];
    return sizes.map(([name, size]) => [name, body.subarray(at, (at += size))]);
  }

  /** A cache that cannot be written costs time, and nothing else. */
  async set(importer: Importer, input: string, key: string, files: Imported): Promise<void> {
    if (importer.version === undefined) return void memoryOf(importer).results.set(input, [key, files]);
    const folder = this.#folder;
    if (!folder) return;
    const sizes = JSON.stringify(files.map(([path, bytes]) => [path, bytes.length]));
    const body = concat([encodeText(`${sizes}\n`), ...files.map(([, bytes]) => bytes)]);
    try {
      disk.fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      const output = new AtomicOutput(disk.fs, disk.path.join(folder, key));
      await withOutput(output, async () =>
        output.write(concat([encodeText(await digest.sha256(body)), body])),
      );
      if (!this.#isSwept) this.#sweep(folder);
    } catch (error) {
      this.#folder = undefined;
      const advice = 'Set JADE_VFS_CACHE to another folder.';
      this.onWarning?.({
        message: `Imported files cannot be kept in ${quote(folder)} (${messageOf(error)}). ${advice}`,
      });
    }
  }

  #sweep(folder: string): void {
    const { fs } = disk;
    this.#isSwept = true;
    for (const name of fs.readdirSync(folder).filter((entry) => /^[\da-f]{64}$/.test(entry))) {
      const path = disk.path.join(folder, name);
      const used = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (Date.now() - used > UNUSED_FOR_MS) fs.rmSync(path, { force: true });
    }
  }
}
