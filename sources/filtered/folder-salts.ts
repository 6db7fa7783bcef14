// Stretching a password takes a moment for each salt, so new files take the salt that their neighbours have.
import { toHex } from '../../lib/bytes/bytes.js';
import type { FileSource } from '../../lib/file-source.js';
import { namesIn } from '../../lib/services/sizeless-entries.js';
import { type VirtualStream, readAndClose } from '../../lib/streams/virtual-stream.js';
import { readEnvelope } from './envelope.js';
import { isLog, readLog } from './filtered-log.js';

/** How many files and how many folders are looked at. */
const SAMPLE = 32;

/** Some files of a folder, those of its upper levels first. */
export function sampleOf(source: FileSource, dir: string): string[] {
  const [folders, files] = [[dir], [] as string[]];
  for (let at = 0; at < Math.min(folders.length, SAMPLE) && files.length < SAMPLE; at++)
    for (const { path, type } of namesIn(source, folders[at])) (type === 'file' ? files : folders).push(path);
  return files;
}

const saltOf = (stored: VirtualStream): Uint8Array | undefined =>
  readEnvelope(isLog(stored) ? readLog(stored).entries[0].stored : stored).salt;

/** The salts of the first few files, the commonest first. `undefined` stands for files that record none. */
export function saltsOf(source: FileSource, paths: readonly string[]): (Uint8Array | undefined)[] {
  const seen = new Map<string | undefined, { salt: Uint8Array | undefined; count: number }>();
  for (const path of paths.slice(0, SAMPLE)) {
    try {
      const salt = readAndClose(source.open(path), saltOf);
      const key = salt && toHex(salt);
      seen.set(key, { salt, count: (seen.get(key)?.count ?? 0) + 1 });
    } catch {
      // Whoever reads the file is told what is wrong with it.
    }
  }
  return [...seen.values()].sort((a, b) => b.count - a.count).map(({ salt }) => salt);
}
