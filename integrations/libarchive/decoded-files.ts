// The contents of a decoded archive. They can be let go, as for a disabled mod, and are then decoded again when read.
import type { Identity } from '../../formats/signatures.js';
import { BytesStream, VfsError, type VirtualStream } from '../../index.js';
import { type Pausable, atOnce } from '../../lib/tasks/pausable.js';
import { inSlices } from '../../lib/tasks/time-slice.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import { Library, failureOf } from './library.js';

/** How long an archive that is not held stays decoded after a read, in case more of it is wanted. */
const LINGER_MS = 1000;

/** By the number of the file's header. */
type Files = Map<number, Uint8Array>;

/** What it takes to decode an archive again. */
export interface Recipe {
  archive: VirtualStream;
  kind: Identity['kind'];
  wasmUrl: string | URL | undefined;
}

/** An instance for synchronous reads, which cannot wait for one to load. */
let spare: Library | undefined;
/** Archives are decoded again one at a time, and of those that are not held only the last stays. */
const queue = new SerialQueue();
let lingering: { files: DecodedFiles; timer: ReturnType<typeof setTimeout> } | undefined;

/** The files of one archive. */
export class DecodedFiles {
  /** The bytes that they take while they are held. */
  size = 0;
  readonly #sizes = new Map<number, number>();
  #files: Files | undefined = new Map();
  #isHeld = true;

  private constructor(private readonly recipe: Recipe) {}

  static async create(recipe: Recipe): Promise<DecodedFiles> {
    spare ??= await Library.load(recipe.wasmUrl);
    return new DecodedFiles(recipe);
  }

  /** Gives the array that a file's data goes into, during the first decoding. */
  add(number: number, size: number): Uint8Array {
    this.size += size;
    this.#sizes.set(number, size);
    return this.#files!.set(number, new Uint8Array(size)).get(number)!;
  }

  /** Whether they stay in memory. False frees them at once, except those that a stream has open. */
  hold(isHeld: boolean): void {
    this.#isHeld = isHeld;
    if (!isHeld) this.#files = undefined;
  }

  open(number: number): VirtualStream {
    const streamIn = (files: Files): BytesStream => new BytesStream(files.get(number)!);
    if (this.#files) return streamIn(this.#files);
    let stream: BytesStream | undefined;
    return {
      size: this.#sizes.get(number)!,
      read: async (offset, length, options) =>
        (stream ??= streamIn(await this.#decodeLater(options?.signal))).read(offset, length, options),
      readSync: (offset, length) =>
        (stream ??= streamIn(this.#files ?? this.#decodeNow())).readSync(offset, length),
      close: async () => {},
    };
  }

  #decodeLater(signal: AbortSignal | undefined): Promise<Files> {
    const { archive, wasmUrl } = this.recipe;
    return queue.run(async () => {
      if (this.#files) return this.#files;
      const stored = await archive.read(0, archive.size, { signal });
      return inSlices(this.#decode(await Library.load(wasmUrl), stored), signal);
    });
  }

  #decodeNow(): Files {
    const { archive, wasmUrl } = this.recipe;
    if (!archive.readSync)
      throw new VfsError('ERR_VFS_NOT_SYNC', 'The archive must be decoded again. Await a read of it first.');
    const steps = this.#decode(spare!, archive.readSync());
    // An instance never gives memory back. This one serves until the next is there, or for good if that fails.
    Library.load(wasmUrl).then(
      (library) => (spare = library),
      () => {},
    );
    return atOnce(steps);
  }

  *#decode(library: Library, stored: Uint8Array): Pausable<Files> {
    DecodedFiles.#endLingering();
    const files: Files = new Map();
    try {
      const reader = library.openArchive(stored, this.recipe.kind);
      for (let number = 1, header; (header = library.nextEntry(reader)); number++) {
        if (this.#sizes.get(number) !== header.size) continue;
        files.set(number, new Uint8Array(header.size));
        yield* library.fill(reader, files.get(number)!);
      }
      library.close(reader);
      if (files.size < this.#sizes.size) throw new Error('it is not as it was when it was opened');
    } catch (error) {
      throw failureOf(error);
    }
    if (!this.#isHeld) this.#linger();
    return (this.#files = files);
  }

  #linger(): void {
    DecodedFiles.#endLingering();
    lingering = { files: this, timer: setTimeout(DecodedFiles.#endLingering, LINGER_MS) };
    // In a page a timer is a number.
    lingering.timer.unref?.();
  }

  static #endLingering(): void {
    if (!lingering) return;
    clearTimeout(lingering.timer);
    lingering.files.hold(lingering.files.#isHeld);
    lingering = undefined;
  }
}
