import { disk } from '#disk';
import { readExtension, readTrailer } from '../../formats/jpak/container.js';
import { HEADER } from '../../formats/jpak/layout.js';
import { decodeParts, stemOf } from '../../formats/jpak/parts/part-list.js';
import { splitSections } from '../../formats/jpak/sections.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { call, unlessMissing } from '../../io/disk/file-system.js';
import { codeOf, messageOf, quote } from '../../lib/errors.js';
import type { Limits } from '../../lib/limits.js';
import type { Part, PartOutput, PartStore } from '../../lib/plugins/publishing.js';
import type { Warning } from '../../lib/source-values.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { withStream } from '../../lib/streams/virtual-stream.js';

type Version = readonly Part[];

/** What the names of a head's parts begin with: its own name, without its ending and what a URL or Windows would trip on. */
const stemFor = (head: string): string =>
  disk.path
    .parse(head)
    .name.replace(/[^\w.-]+/g, '_')
    .replace(/^[._]+/, '')
    .slice(0, 100) || 'part';

/** Whether a file is the archive at `head`, or is named like one of its parts. */
export function isOwnOutput(head: string, file: string | undefined): boolean {
  if (!file?.endsWith('.bin')) return file === head;
  const { dirname, basename } = disk.path;
  return file === head || (dirname(file) === dirname(head) && stemOf(basename(file)) === stemFor(head));
}

/** The parts that the head at a path names, and those of the versions before it. It takes no secret to read them. */
async function historyOf(path: string, limits: Limits): Promise<Version[]> {
  const file = unlessMissing(() => new FileStream(disk.fs, path));
  if (!file) return [];
  return withStream(file, async () => {
    try {
      const trailer = await readTrailer(file, file.readSync(0, HEADER.size), { limits });
      const sections = splitSections(await readExtension(file, trailer, { limits }));
      return ['part', 'past'].flatMap((tag) => sections.get(tag) ?? []).map((list) => decodeParts(list));
    } catch (error) {
      if (codeOf(error) === 'ERR_VFS_CORRUPT') return [];
      throw error;
    }
  });
}

const namesIn = (versions: readonly Version[]): Set<string> =>
  new Set(versions.flat().map(({ name }) => name));

/** What all the heads in a folder name. A copy of a head shares its parts, and two names may give one stem. */
async function namedIn(folder: string, limits: Limits): Promise<Set<string>> {
  const versions: Version[] = [];
  for (const name of disk.fs.readdirSync(folder).filter((one) => stemOf(one) === undefined)) {
    const path = disk.path.join(folder, name);
    if (unlessMissing(() => disk.fs.statSync(path))?.isFile())
      versions.push(...(await historyOf(path, limits)));
  }
  return namesIn(versions);
}

/** The folder that an archive in parts is written to. Only parts that an earlier head named are ever deleted. */
export class Site implements PartStore {
  readonly stem: string;
  /** The parts that were not there before. */
  readonly added: string[] = [];
  parts: Version = [];
  readonly #folder: string;
  readonly #outputs: AtomicOutput[] = [];
  readonly #staged = new Map<string, AtomicOutput>();
  #past: Version[] = [];

  private constructor(
    private readonly head: string,
    readonly partSize: number,
    private readonly keep: number,
    private readonly history: readonly Version[],
    private readonly fail: (error: unknown) => never,
  ) {
    this.stem = stemFor(head);
    this.#folder = disk.path.dirname(head);
  }

  /** `fail` words a failure to write. */
  static async open(
    head: string,
    { partSize, keep = 2 }: { partSize: number; keep?: number | undefined },
    limits: Limits,
    fail: (error: unknown) => never,
  ): Promise<Site> {
    return new Site(head, partSize, keep, await historyOf(head, limits).catch(fail), fail);
  }

  create(): PartOutput {
    const output = new AtomicOutput(disk.fs, disk.path.join(this.#folder, `${this.stem}-.bin`), 'archive');
    this.#outputs.push(output);
    return {
      write: (chunk) => output.write(chunk).catch(this.fail),
      finish: async (name) => {
        // One that is there keeps its date, so that an upload by dates passes over it.
        if (this.#staged.has(name) || (await this.#isWhole(name).catch(this.fail))) return output.abort();
        output.renameTo(disk.path.join(this.#folder, name));
        this.#staged.set(name, output);
        await output.stage().catch(this.fail);
      },
    };
  }

  adopt(parts: Version): Version[] {
    this.parts = parts;
    // Packing the same again is no new version, and must not push out one that players still use.
    const isSame = String([...namesIn([parts])]) === String([...namesIn(this.history.slice(0, 1))]);
    return (this.#past = this.history.slice(Number(isSame)).slice(0, this.keep - 1));
  }

  /** Gives the new parts their names. The head follows. */
  async commit(): Promise<void> {
    for (const [name, output] of this.#staged) {
      await output.close().catch(this.fail);
      this.added.push(name);
    }
  }

  /** After a failure. A part stays if the head that is there now names it. */
  async undo(limits: Limits): Promise<void> {
    await Promise.all(this.#outputs.map((output) => output.abort()));
    const named = namesIn(await historyOf(this.head, limits).catch(() => [this.parts]));
    for (const name of this.added) if (!named.has(name)) await this.#remove(name).catch(() => {});
  }

  /** Once the new head is in place: deletes the parts of the versions that are no longer kept. */
  async prune(limits: Limits, warn: (warning: Warning) => void): Promise<void> {
    const kept = namesIn([this.parts, ...this.#past]);
    const unused = [...namesIn(this.history)].filter((name) => !kept.has(name));
    if (unused.length === 0) return;
    const shared = await namedIn(this.#folder, limits).catch((cause) => {
      warn({ message: `The old parts stay, since another head may name them: ${messageOf(cause)}`, cause });
      return new Set(unused);
    });
    for (const name of unused.filter((one) => !shared.has(one))) {
      await this.#remove(name).catch((cause) => {
        if (codeOf(cause) !== 'ENOENT')
          warn({ message: `The old part ${quote(name)} cannot be deleted: ${messageOf(cause)}`, cause });
      });
    }
  }

  #remove(name: string): Promise<void> {
    return call((done) => disk.fs.unlink(disk.path.join(this.#folder, name), done));
  }

  async #isWhole(name: string): Promise<boolean> {
    const file = unlessMissing(() => new FileStream(disk.fs, disk.path.join(this.#folder, name)));
    return file !== undefined && name.includes((await hashStream(file)).slice(0, 32));
  }
}
