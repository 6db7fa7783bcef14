// Electron's asar. Integers are little-endian.
//
//   header  u32 4, u32 size of the index
//   index   u32 size of its payload, u32 length of the JSON, the JSON tree of names, padding
//   files   one after another, not compressed; the offsets in the JSON count from here
//
// Specified under "Format" in the README of github.com/electron/asar.
import { decodeText, encodeText } from '../../lib/bytes/bytes.js';
import { VfsError, codeOf, corrupt, quote } from '../../lib/errors.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { joinPath } from '../../lib/paths/path.js';
import type {
  ArchiveContext,
  ArchiveEntry,
  ArchiveLink,
  ArchiveTable,
} from '../../lib/plugins/archive-format.js';
import { RecordLayout } from '../../lib/bytes/record-layout.js';
import { type VirtualStream, readSoon } from '../../lib/streams/virtual-stream.js';
import { HashedStream, type Integrity } from './hashed-stream.js';

/** Two of Chromium's "pickles": the first holds the size of the second, which holds the JSON. */
const HEADER = new RecordLayout({ four: 'u32', indexSize: 'u32', payloadSize: 'u32', jsonLength: 'u32' });
const INDEX_START = 8;
const UNPACKED = '.unpacked';

/** A file with hashes has nine values, and one more for each further block. */
const VALUES_PER_ENTRY = 10;
const SPARE_VALUES = 2 ** 16;
const [COMMA, BRACE, BRACKET] = encodeText(',{[');

/** One name in the JSON. Any member may hold anything. */
type Node = Partial<Record<'files' | 'link' | 'unpacked' | 'size' | 'offset' | 'integrity', unknown>>;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
const invalid = (path: string): VfsError =>
  corrupt(`The asar directory's record of ${quote(path)} is not valid`);

/** Archives from before 2021 record no hashes. */
function integrityOf({ integrity }: Node, path: string): (Integrity & { hash: string }) | undefined {
  if (integrity === undefined) return undefined;
  const { algorithm, hash, blockSize, blocks } = isObject(integrity)
    ? integrity
    : ({} as Record<string, unknown>);
  if (algorithm === 'SHA256' && isCount(blockSize) && blockSize > 0 && Array.isArray(blocks)) {
    if (typeof hash === 'string') return { hash, blockSize, blocks };
  }
  throw invalid(path);
}

function packedFile(node: Node, path: string, size: number, dataStart: number): ArchiveEntry {
  // Offsets are strings, because JSON's numbers stop short of 64 bits.
  if (typeof node.offset !== 'string' || !/^\d{1,15}$/.test(node.offset)) throw invalid(path);
  const offset = dataStart + Number(node.offset);
  const integrity = integrityOf(node, path);
  if (!integrity) return { path, offset, size };
  const open = (archive: VirtualStream): VirtualStream => {
    if (offset + size > archive.size) throw corrupt('Its bytes lie outside the archive');
    return new HashedStream(archive, offset, size, integrity);
  };
  return { path, offset, size, checksum: integrity.hash, open };
}

/** Signing changes native modules after they are packed, so the file on disk counts, and not what is recorded of it. */
async function unpackedFile(
  path: string,
  size: number,
  { openBeside }: ArchiveContext,
): Promise<ArchiveEntry> {
  const open = (): VirtualStream => {
    const where = `It is kept beside the archive, in a folder whose name ends with "${UNPACKED}"`;
    if (!openBeside)
      throw new VfsError('ERR_VFS_UNSUPPORTED', `${where}. Open the archive by its path on disk.`);
    try {
      return openBeside(UNPACKED, path);
    } catch (cause) {
      if (codeOf(cause) !== 'ENOENT') throw cause;
      throw new VfsError('ENOENT', `${where}, and is missing there. Copy that folder with the archive.`, {
        cause,
      });
    }
  };
  try {
    const stream = open();
    await stream.close();
    return { path, size: stream.size, open };
  } catch {
    // Reading the file reports the same failure, and the rest of the archive is usable.
    return { path, size, open };
  }
}

/** Every name below a folder, parents first. */
function* namesIn(
  folder: Node,
  folderPath: string,
  depth: number,
  context: ArchiveContext,
): Generator<{ node: Node; path: string; depth: number }> {
  if (!isObject(folder.files)) throw invalid(folderPath);
  enforceLimit(context.limits, 'folderDepth', depth);
  for (const [name, node] of Object.entries(folder.files)) {
    const path = joinPath(folderPath, name);
    enforceLimit(context.limits, 'pathLength', path.length);
    if (!isObject(node)) throw invalid(path);
    yield { node, path, depth };
    if (node.files !== undefined) yield* namesIn(node, path, depth + 1, context);
  }
}

/** `JSON.parse` cannot be stopped, so the values are counted first, by the marks that stand before them. */
function enforceValueCount(json: Uint8Array, limits: Limits): void {
  if (json.length <= limits.entries * VALUES_PER_ENTRY + SPARE_VALUES) return;
  let values = -SPARE_VALUES;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === COMMA || byte === BRACE || byte === BRACKET) values++;
  }
  enforceLimit(limits, 'entries', Math.ceil(values / VALUES_PER_ENTRY));
}

function parseIndex(bytes: Uint8Array, limits: Limits): Node {
  enforceValueCount(bytes, limits);
  try {
    return JSON.parse(decodeText(bytes));
  } catch (error) {
    throw corrupt('The asar directory is not valid JSON', error);
  }
}

/** Reads an Electron archive, or gives `undefined` if its header turns out not to be one's. */
export async function readAsarTable(
  archive: VirtualStream,
  context: ArchiveContext,
): Promise<ArchiveTable | undefined> {
  const { indexSize, payloadSize, jsonLength } = HEADER.read(
    await readSoon(archive, 0, HEADER.size, context),
  );
  if (indexSize !== payloadSize + 4 || jsonLength + 4 > payloadSize) return undefined;
  const dataStart = INDEX_START + indexSize;
  if (dataStart > archive.size) throw corrupt('The asar directory is cut short');
  enforceLimit(context.limits, 'indexSize', jsonLength);
  const root = parseIndex(await readSoon(archive, HEADER.size, jsonLength, context), context.limits);

  const entries: ArchiveEntry[] = [];
  const links: ArchiveLink[] = [];
  for (const { node, path, depth } of namesIn(root, '', 0, context)) {
    enforceLimit(context.limits, 'entries', entries.length + links.length + 1);
    const { files, link, unpacked, size } = node;
    if (files !== undefined) entries.push({ path, type: 'directory' });
    // A link's target is written from the archive's root.
    else if (typeof link === 'string') links.push({ path, target: '../'.repeat(depth) + link });
    else if (!isCount(size)) throw invalid(path);
    else
      entries.push(
        unpacked ? await unpackedFile(path, size, context) : packedFile(node, path, size, dataStart),
      );
  }
  return { entries, links };
}
