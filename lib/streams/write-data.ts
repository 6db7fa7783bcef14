import { type FileData, copyFileData } from '../bytes/bytes.js';
import { VfsError } from '../errors.js';
import type { OutputStream } from './virtual-stream.js';

/** What `writeFile` and `appendFile` take. Text is stored as UTF-8. */
export type WriteData = FileData | Blob | ReadableStream<FileData>;

/** Writes a file's bytes to an output, and leaves that open. */
export type Fill = (output: OutputStream) => Promise<void>;

/** Takes the data at once: bytes are copied, and a stream is locked. If `use` fails, the stream is cancelled. */
export async function withData(data: WriteData, use: (fill: Fill) => Promise<void>): Promise<void> {
  // By shape, since the data may come from another realm.
  const isBlob = typeof (data as Blob | undefined)?.stream === 'function';
  const stream = (isBlob ? (data as Blob).stream() : data) as ReadableStream<FileData>;
  if (typeof stream?.getReader !== 'function') {
    const bytes = copyFileData(data as FileData);
    return use((output) => output.write(bytes));
  }
  if (stream.locked) throw new VfsError('EINVAL', 'The stream is being read, or has been read already.');
  const reader = stream.getReader();
  try {
    await use(async (output) => {
      for (let next; !(next = await reader.read()).done;) await output.write(copyFileData(next.value));
    });
  } catch (error) {
    reader.cancel(error).catch(() => {});
    throw error;
  }
}
