import { disk } from '#disk';
import { readExtension, readTrailer } from '../../formats/jpak/container.js';
import { HEADER } from '../../formats/jpak/layout.js';
import { decodeParts, stemOf } from '../../formats/jpak/parts/part-list.js';
import type { PartOutput, PartStore } from '../../formats/jpak/publish-job.js';
import { splitSections } from '../../formats/jpak/sections.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { call, unlessMissing } from '../../io/disk/file-system.js';
import { withLock } from '../../io/disk/process-lock.js';
import { equalBytes } from '../../lib/bytes/bytes.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { codeOf, messageOf, quote } from '../../lib/errors.js';
import type { Limits } from '../../lib/limits.js';
import type { WriteJob } from '../../lib/plugins/archive-format.js';
import type { Part } from '../../lib/plugins/publishing.js';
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

/** The first bytes of a file, or none if it is not there. */
async function startOf(path: string, length: number): Promise<Uint8Array> {
  const file = unlessMissing(() => new FileStream(disk.fs, path));
  return file ? withStream(file, () => file.read(0, length)) : new Uint8Array();
}

async function isEncrypted(head: string): Promise<boolean> {
  const header = await startOf(head, HEADER.size);
  return header.length === HEADER.size && HEADER.read(header).secret !== 0;
}

/** The parts in the folder that were written for this head, also by a pack that was killed. */
async function partsBeside(head: string): Promise<string[]> {
  const folder = disk.path.dirname(head);
  const parts: string[] = [];
  for (const entry of disk.fs.readdirSync(folder, { withFileTypes: true })) {
    if (!entry.isFile() || stemOf(entry.name) !== stemFor(head)) continue;
    const start = await startOf(disk.path.join(folder, entry.name), PART_SIGNATURE.length);
    if (equalBytes(start, PART_SIGNATURE)) parts.push(entry.name);
  }
  return parts;
}

const removePart = (head: string, name: string): Promise<void> =>
  call((done) => disk.fs.unlink(disk.path.join(disk.path.dirname(head), name), done));

/** Packs whose parts have one stem take turns, since one may delete a part that the other would keep. */
export const inTurn = <T>(head: string, signal: AbortSignal | undefined, job: () => Promise<T>): Promise<T> =>
  withLock(disk.path.join(disk.path.dirname(head), stemFor(head)), signal, job);

type Pruning = Pick<WriteJob, 'limits' | 'warn'>;

/** Deletes those of these parts that no head in the folder names. */
async function removeUnnamed(
  head: string,
  parts: readonly string[],
  { limits, warn }: Pruning,
): Promise<void> {
  if (parts.length === 0) return;
  const named = await namedIn(disk.path.dirname(head), limits);
  for (const name of parts.filter((one) => !named.has(one))) {
    await removePart(head, name).catch((cause) => {
      if (codeOf(cause) !== 'ENOENT')
        warn({ message: `The old part ${quote(name)} cannot be deleted: ${messageOf(cause)}`, cause });
    });
  }
}

const partsStay = ({ warn }: Pruning, cause: unknown): void =>
  warn({ message: `The old parts stay, since another head may name them: ${messageOf(cause)}`, cause });

/** Once an archive in one file is in place: deletes the parts of a head that was there. It never fails. */
export async function removeFormerParts(archive: string, job: Pruning): Promise<void> {
  try {
    const parts = await partsBeside(archive);
    if (parts.length > 0) await inTurn(archive, undefined, () => removeUnnamed(archive, parts, job));
  } catch (cause) {
    partsStay(job, cause);
  }
}

/** The folder that an archive in parts is written to. */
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
    { limits, secret }: Pick<WriteJob, 'limits' | 'secret'>,
    fail: (error: unknown) => never,
  ): Promise<Site> {
    const history = await historyOf(head, limits).catch(fail);
    // Plain parts would give away what the new ones hide.
    const beginsToHide = secret !== undefined && !(await isEncrypted(head).catch(fail));
    return new Site(head, partSize, beginsToHide ? 1 : keep, history, fail);
  }

  get keepsEarlier(): boolean {
    return this.keep > 1;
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
    for (const name of this.added) if (!named.has(name)) await removePart(this.head, name).catch(() => {});
  }

  /** Once the new head is in place: deletes the parts of the versions that are no longer kept. It never fails. */
  async prune(job: Pruning): Promise<void> {
    const kept = namesIn([this.parts, ...this.#past]);
    try {
      const all = new Set([...namesIn(this.history), ...(await partsBeside(this.head))]);
      await removeUnnamed(
        this.head,
        [...all].filter((name) => !kept.has(name)),
        job,
      );
    } catch (cause) {
      partsStay(job, cause);
    }
  }

  async #isWhole(name: string): Promise<boolean> {
    const file = unlessMissing(() => new FileStream(disk.fs, disk.path.join(this.#folder, name)));
    return file !== undefined && name.includes((await hashStream(file)).slice(0, 32));
  }
}
