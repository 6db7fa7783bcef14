import { digest } from '#digest';
import { disk } from '#disk';
import { partName, stemOf } from '../../formats/jpak/parts/part-list.js';
import type { PartOutput, PartStore } from '../../formats/jpak/publish-job.js';
import { AtomicOutput } from '../../io/disk/atomic-output.js';
import { FileStream } from '../../io/disk/file-stream.js';
import { unlessMissing } from '../../io/disk/file-system.js';
import { PART_SIGNATURE } from '../../lib/bytes/signatures.js';
import { quote } from '../../lib/errors.js';
import type { WriteJob } from '../../lib/plugins/archive-format.js';
import type { Part } from '../../lib/plugins/publishing.js';
import { hashStream } from '../../lib/streams/hash-stream.js';
import { type VirtualStream, chunksOf } from '../../lib/streams/virtual-stream.js';
import { Gate } from '../../lib/tasks/gate.js';
import { type Version, factsAt, factsOf, namesIn } from '../head-facts.js';
import type { LiveRelease } from './live-release.js';
import { partsBeside, partsStay, removePart, removeUnnamed, stemFor } from './site-folder.js';

const COPIES_AT_ONCE = 6;

export interface SiteOptions {
  partSize: number;
  keep: number | undefined;
  /** Whether it builds on the head at the output. */
  update: boolean | undefined;
  /** The published release to build on instead. */
  live: LiveRelease | undefined;
}

export type SiteJob = Pick<WriteJob, 'limits' | 'secret' | 'signal' | 'warn'>;

/** What follows for a new head from the heads before it. */
interface Descent {
  stem: string;
  keep: number;
  /** The versions that players of this head may be on, newest first. */
  history: readonly Version[];
  /** The parts that it may build on. */
  base: Version;
  /** Those that are on the host, if that is not this folder. */
  published?: ReadonlySet<string>;
}

async function descentOf(head: string, options: SiteOptions, { limits, secret }: SiteJob): Promise<Descent> {
  const { live, update, keep = 2 } = options;
  const own = await factsAt(head, limits);
  const before = live ? await factsOf(live.openHead(), limits) : own;
  // A head that lies where the published one will be uploaded from may never have been published. A channel's has.
  const isChannel = live !== undefined && !live.isNamedLike(head) && own.history.length > 0;
  const { history, isEncrypted } = isChannel ? own : before;
  const canBuildOn = (live || update) && before.isEncrypted === (secret !== undefined);
  const base = (canBuildOn && before.history[0]) || [];
  return {
    // A head's parts all have one stem, so a channel takes that of the parts it shares.
    stem: base.length > 0 ? stemOf(base[0].name)! : stemFor(head),
    // Plain parts would give away what the new ones hide.
    keep: secret !== undefined && !isEncrypted ? 1 : keep,
    history,
    base,
    published: live && namesIn([...history, ...before.history]),
  };
}

/** The folder that an archive in parts is written to. */
export class Site implements PartStore {
  parts: Version = [];
  readonly #outputs: AtomicOutput[] = [];
  readonly #staged = new Map<string, AtomicOutput>();
  /** The parts that were not in the folder before: those that were made, and those that were copied. */
  readonly #made = new Set<string>();
  readonly #copied = new Set<string>();
  #past: Version[] = [];

  private constructor(
    private readonly head: string,
    private readonly options: SiteOptions,
    private readonly descent: Descent,
    private readonly job: SiteJob,
    private readonly fail: (error: unknown) => never,
  ) {}

  /** `fail` words a failure to write. */
  static async open(head: string, options: SiteOptions, job: SiteJob, fail: Site['fail']): Promise<Site> {
    return new Site(head, options, await descentOf(head, options, job).catch(fail), job, fail);
  }

  get stem(): string {
    return this.descent.stem;
  }

  get partSize(): number {
    return this.options.partSize;
  }

  get keepsEarlier(): boolean {
    return this.descent.keep > 1;
  }

  /** The parts that must be uploaded before the head. */
  get newParts(): string[] {
    const { published } = this.descent;
    return [...namesIn([this.parts])].filter(
      (name) => this.#made.has(name) || published?.has(name) === false,
    );
  }

  /** Copies in the published parts that the new head may build on. */
  prepare(): Promise<void> {
    return this.#copyPublished(this.descent.base);
  }

  create(): PartOutput {
    const output = this.#createOutput(`${this.stem}-.bin`);
    return {
      write: (chunk) => output.write(chunk).catch(this.fail),
      finish: async (name) => {
        // One that is there keeps its date, so that an upload by dates passes over it.
        if (this.#staged.has(name) || (await this.#isWhole(name).catch(this.fail))) return output.abort();
        output.renameTo(this.#pathOf(name));
        this.#staged.set(name, output);
        await output.stage().catch(this.fail);
      },
    };
  }

  adopt(parts: Version): Version[] {
    const { history, keep } = this.descent;
    this.parts = parts;
    // Packing the same again is no new version, and must not push out one that players still use.
    const isSame = String([...namesIn([parts])]) === String([...namesIn(history.slice(0, 1))]);
    return (this.#past = history.slice(Number(isSame)).slice(0, keep - 1));
  }

  /** Gives the new parts their names, beside those of the versions that stay. The head follows. */
  async commit(): Promise<void> {
    for (const [name, output] of this.#staged) {
      await output.close().catch(this.fail);
      this.#made.add(name);
    }
    const tried = namesIn([this.descent.base]);
    await this.#copyPublished(this.#past.flat().filter(({ name }) => !tried.has(name)));
  }

  /** After a failure. A part stays if the head that is there now names it. */
  async undo(): Promise<void> {
    await Promise.all(this.#outputs.map((output) => output.abort()));
    const now = await factsAt(this.head, this.job.limits).catch(() => ({ history: [this.parts] }));
    const named = namesIn(now.history);
    for (const name of [...this.#made, ...this.#copied])
      if (!named.has(name)) await removePart(this.head, name).catch(() => {});
  }

  /** Once the new head is in place: deletes the parts of the versions that are no longer kept. It never fails. */
  async prune(): Promise<void> {
    const kept = namesIn([this.parts, ...this.#past]);
    try {
      const beside = await partsBeside(this.head, [this.stem, stemFor(this.head)]);
      const all = new Set([...namesIn(this.descent.history), ...beside]);
      await removeUnnamed(
        this.head,
        [...all].filter((name) => !kept.has(name)),
        this.job,
      );
    } catch (cause) {
      partsStay(this.job, cause);
    }
  }

  /** A host that replaces the whole site on a deploy keeps only what this folder holds. */
  async #copyPublished(parts: readonly Part[]): Promise<void> {
    const { live } = this.options;
    if (!live) return;
    const isAbsent = ({ name, size }: Part): boolean =>
      unlessMissing(() => disk.fs.statSync(this.#pathOf(name)))?.size !== PART_SIGNATURE.length + size;
    const gate = new Gate(COPIES_AT_ONCE);
    const failures: unknown[] = [];
    const copy = async (name: string): Promise<void> => {
      if (failures.length > 0 || (await live.withPart(name, (file) => this.#copy(name, file)))) return;
      this.job.warn({
        message: `The part ${quote(name)} of ${live.name} is missing or damaged, and is not kept.`,
      });
    };
    // All have ended before a failure is undone.
    await Promise.all(
      [...namesIn([parts.filter(isAbsent)])].map((name) =>
        gate.run(() => copy(name).catch((error) => void failures.push(error))),
      ),
    );
    if (failures.length > 0) throw failures[0];
  }

  /** Whether the file holds what its name says. Only then is it kept. */
  async #copy(name: string, file: VirtualStream): Promise<boolean> {
    const output = this.#createOutput(name);
    const hasher = await digest.createSha256();
    for await (const chunk of chunksOf(file, { signal: this.job.signal })) {
      hasher.update(chunk);
      await output.write(chunk).catch(this.fail);
    }
    const isWhole = name === partName(stemOf(name)!, hasher.finish());
    await (isWhole ? output.close().catch(this.fail) : output.abort());
    if (isWhole) this.#copied.add(name);
    return isWhole;
  }

  #createOutput(name: string): AtomicOutput {
    const output = new AtomicOutput(disk.fs, this.#pathOf(name), 'archive');
    this.#outputs.push(output);
    return output;
  }

  #pathOf(name: string): string {
    return disk.path.join(disk.path.dirname(this.head), name);
  }

  async #isWhole(name: string): Promise<boolean> {
    const file = unlessMissing(() => new FileStream(disk.fs, this.#pathOf(name)));
    return file !== undefined && name === partName(this.stem, await hashStream(file));
  }
}
