import { VfsError } from '../errors.js';
import { SerialQueue } from '../tasks/serial-queue.js';
import { type OutputStream, closed } from './virtual-stream.js';

/**
 * The rules that every output keeps: calls run one at a time in call order, a failure discards everything and is
 * repeated by `close()`, and ending twice is harmless.
 */
export abstract class SerialOutput implements OutputStream {
  readonly #queue = new SerialQueue();
  #ending: Promise<void> | undefined;
  #failure: { error: unknown } | undefined;

  protected abstract append(chunk: Uint8Array): Promise<void> | void;
  protected abstract commit(): Promise<void> | void;
  /** Called at most once, and never after a commit that succeeded. */
  protected abstract discard(reason: unknown): Promise<void> | void;

  write(chunk: Uint8Array): Promise<void> {
    if (this.#ending) return Promise.reject(this.#failure?.error ?? closed('The output'));
    return this.#enqueue(() => {
      if (!ArrayBuffer.isView(chunk))
        throw new VfsError('EINVAL', `write() takes bytes, not ${typeof chunk}.`);
      return this.append(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    });
  }

  close(): Promise<void> {
    return (this.#ending ??= this.#enqueue(() => this.commit()));
  }

  async abort(reason: unknown = new VfsError('ERR_VFS_CLOSED', 'The output was aborted.')): Promise<void> {
    this.#ending ??= this.#enqueue(() => Promise.reject(reason));
    await this.#ending.catch(() => {});
  }

  #enqueue(step: () => Promise<void> | void): Promise<void> {
    return this.#queue.run(async () => {
      if (this.#failure) throw this.#failure.error;
      try {
        await step();
      } catch (error) {
        this.#failure = { error };
        await this.discard(error);
        throw error;
      }
    });
  }
}
