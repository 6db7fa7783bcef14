import { type FileData, VfsError } from '../index.js';
import { asBytes, copy, encodeText } from '../lib/bytes/bytes.js';
import { quote } from '../lib/errors.js';
import { isReachableName } from '../lib/paths/path.js';

/** What a slot is saved from: by name, text, bytes or a `Blob`. Text is stored as UTF-8. */
export type SlotFiles<Data = FileData | Blob> = Record<string, Data>;

/** What a ZIP holds without its 64-bit records. */
const MOST_FILES = 65_534;
const LONGEST_FILE_NAME = 1024;

/** By shape, since it may come from another realm. */
export const isBlob = (data: unknown): data is Blob =>
  typeof (data as Blob | undefined)?.arrayBuffer === 'function';

/** Refuses a name that would lead elsewhere when the slot is unzipped. */
export function checkFileName(name: string, code: string): string {
  if (name.length <= LONGEST_FILE_NAME && name.split('/').every(isReachableName)) return name;
  throw new VfsError(
    code,
    `${quote(name)} cannot name a file in a slot. Use a plain path, such as "state.json".`,
  );
}

export function checkSize(size: number, maxBytes: number): void {
  if (size <= maxBytes) return;
  const message = `It has ${size} bytes, and a slot may have ${maxBytes}. If you trust it, raise "maxBytes".`;
  throw new VfsError('ERR_VFS_LIMIT', message);
}

/** The files, checked. Bytes are still the caller's. */
export function checkFiles(files: SlotFiles, maxBytes: number): [string, Uint8Array | Blob][] {
  // Anything else would be saved as an empty slot, over a good one.
  if (Object.prototype.toString.call(files) !== '[object Object]')
    throw new VfsError('EINVAL', "A slot's files go in an object, as in { 'state.json': text }.");
  const entries = Object.entries(files).map(([name, data]): [string, Uint8Array | Blob] => {
    const contents = typeof data === 'string' ? encodeText(data) : isBlob(data) ? data : asBytes(data);
    if (contents) return [checkFileName(name, 'EINVAL'), contents];
    const kind = data === null ? 'null' : typeof data;
    throw new VfsError('EINVAL', `The file ${quote(name)} must be text, bytes or a Blob, not ${kind}.`);
  });
  if (entries.length > MOST_FILES)
    throw new VfsError('ERR_VFS_LIMIT', `A slot may have ${MOST_FILES} files.`);
  checkSize(
    entries.reduce((size, [, data]) => size + (isBlob(data) ? data.size : data.length), 0),
    maxBytes,
  );
  return entries;
}

export const areAtHand = (files: [string, Uint8Array | Blob][]): files is [string, Uint8Array][] =>
  !files.some(([, data]) => isBlob(data));

/** Copies bytes before it returns, so that the game may go on changing them while the blobs are read. */
export function gather(files: [string, Uint8Array | Blob][]): Promise<(readonly [string, Uint8Array])[]> {
  return Promise.all(
    files.map(
      async ([name, data]) =>
        [name, isBlob(data) ? new Uint8Array(await data.arrayBuffer()) : copy(data)] as const,
    ),
  );
}
