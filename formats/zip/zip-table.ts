// ZIP. Integers are little-endian, and it is read from its end. records.ts has the fields of each part.
//
//   entries    for each: a local header, its data, and perhaps a descriptor with its CRC and sizes
//   directory  a central header for each entry, with the offset of its local header
//   end        perhaps a ZIP64 end record and its locator; then the end record, which says where the directory is
//
// Specified in PKWARE's APPNOTE.TXT, whose section 4.3.6 gives this layout.
import type { Entry } from 'yauzl';
import { decodeText } from '../../lib/bytes/bytes.js';
import { codeOf, corrupt, messageOf, quote } from '../../lib/errors.js';
import { enforceLimit } from '../../lib/limits.js';
import type { ArchiveContext, ArchiveLink, ArchiveTable } from '../../lib/plugins/archive-format.js';
import { type VirtualStream, expectLength, readSoon } from '../../lib/streams/virtual-stream.js';
import { placeOf } from '../table/archive-links.js';
import { Codecs } from './codecs.js';
import type { DirectoryPlace } from './find-directory.js';
import { nameDecoder } from './entry-names.js';
import { parseDirectory } from './parse-directory.js';
import { CENTRAL_HEADER, FULL, LOCAL_HEADER, signatureAt } from './records.js';
import { checkUnreadEntries, foldersWithData } from './unread-entries.js';
import { ZipEntry } from './zip-entry.js';

const LONGEST_HEADER = LOCAL_HEADER.size + 2 * FULL.u16;
const UNIX_HOSTS = [3, 19];
const UNIX_LINK = 0o12;
const DIGITAL_SIGNATURE = 0x05054b50;

const isLink = ({ versionMadeBy, externalFileAttributes }: Entry): boolean =>
  externalFileAttributes >>> 28 === UNIX_LINK && UNIX_HOSTS.includes(versionMadeBy >> 8);

function checkCount(found: number, { count, isZip64 }: DirectoryPlace): void {
  // Past 65,535 entries without ZIP64, some tools let the count wrap and others stop it.
  if (found === count || (!isZip64 && found > count && (found % 2 ** 16 === count || count === FULL.u16)))
    return;
  throw corrupt(`The ZIP directory has ${found} entries, and declares ${count}`);
}

/** Only a digital signature or padding may follow the last entry. Anything else was cut off it by a damaged length. */
function checkRest(rest: Uint8Array): void {
  if (signatureAt(rest, 0) === DIGITAL_SIGNATURE || rest.every((byte) => byte === 0)) return;
  throw corrupt(`The ZIP directory has ${rest.length} bytes that belong to no entry`);
}

/** Makes offsets absolute. Wrapped ones are taken to rise; where that is wrong, the local header will not match. */
function placeEntries(entries: readonly ZipEntry[], { shift, hasWrapped }: DirectoryPlace): void {
  let end = 0;
  for (const entry of entries) {
    entry.offset += shift;
    if (hasWrapped) entry.offset += Math.max(0, Math.ceil((end - entry.offset) / 2 ** 32)) * 2 ** 32;
    end = entry.offset + entry.storedSize;
  }
}

/**
 * Gives each entry the room up to the next. One read then gets header and data, and no two entries share bytes: of
 * those at one offset, only one can have the name in the header there.
 */
function shareRoom(entries: readonly ZipEntry[], directoryStart: number): void {
  let limit = directoryStart;
  let next = directoryStart;
  let first: ZipEntry | undefined;
  let namesHere: Set<string> | undefined;
  for (const entry of entries.toSorted((a, b) => a.offset - b.offset).reverse()) {
    if (entry.offset < next) {
      [limit, next, first, namesHere] = [next, entry.offset, entry, undefined];
    } else if (first) {
      namesHere ??= new Set([first.storedName]);
      if (namesHere.has(entry.storedName)) continue;
      namesHere.add(entry.storedName);
    }
    entry.headerSize = Math.max(0, Math.min(LONGEST_HEADER, limit - entry.offset - entry.storedSize));
  }
}

/** Of a name that is repeated the last counts, so these are the links that no later file replaces. */
function lastingLinks(all: readonly ZipEntry[], links: ReadonlySet<ZipEntry>): Iterable<ZipEntry> {
  const lasting = new Map<string, ZipEntry>();
  for (const entry of all) {
    if (links.has(entry)) lasting.set(placeOf(entry.path), entry);
    else if (entry.type !== 'directory') lasting.delete(placeOf(entry.path));
  }
  return lasting.values();
}

/** A link's target is its contents. One that cannot be read is left out, like one that leads nowhere. */
async function readLinks(
  entries: Iterable<ZipEntry>,
  archive: VirtualStream,
  context: ArchiveContext,
): Promise<{ links: ArchiveLink[]; unread: string[] }> {
  const links = [];
  const unread = [];
  for (const entry of entries) {
    try {
      enforceLimit(context.limits, 'pathLength', entry.size);
      links.push({
        path: entry.path,
        target: decodeText(await readSoon(entry.open(archive), 0, undefined, context)),
      });
    } catch (error) {
      if (!/^ERR_VFS_(CORRUPT|SECRET|UNSUPPORTED|LIMIT)$/.test(codeOf(error) ?? '')) throw error;
      unread.push(
        `${quote(entry.path)} is not mounted: it is a link that cannot be read. ${messageOf(error)}`,
      );
    }
  }
  return { links, unread };
}

/** Reads the directory that `findDirectory` found. */
export async function readZipTable(
  archive: VirtualStream,
  place: DirectoryPlace,
  context: ArchiveContext,
): Promise<ArchiveTable> {
  const { limits } = context;
  enforceLimit(limits, 'indexSize', place.size);
  // A count that the directory has no room for is damage, which is told once it has been read.
  enforceLimit(limits, 'entries', Math.min(place.count, Math.floor(place.size / CENTRAL_HEADER.size)));
  const decodeName = nameDecoder(context.nameEncoding);
  const directory = expectLength(await readSoon(archive, place.start, place.size, context), place.size);
  const zip = { directory, codecs: new Codecs(context) };

  const all: ZipEntry[] = [];
  const linkEntries = new Set<ZipEntry>();
  const rest = await parseDirectory(directory, context, (parsed, nameAt) => {
    const entry = new ZipEntry(zip, decodeName(parsed), parsed, nameAt);
    enforceLimit(limits, 'entries', all.push(entry));
    if (isLink(parsed)) linkEntries.add(entry);
  });
  checkCount(all.length, place);
  checkRest(rest);
  placeEntries(all, place);
  shareRoom(all, place.start);
  await zip.codecs.loadFor(all);

  const table = {
    encrypted: all.some((entry) => entry.isEncrypted),
    problems: foldersWithData(all),
    findProblems: (signal?: AbortSignal) => checkUnreadEntries(all, archive, signal),
  };
  if (linkEntries.size === 0) return { ...table, entries: all };
  const entries = all.filter((entry) => !linkEntries.has(entry));
  const { links, unread } = await readLinks(lastingLinks(all, linkEntries), archive, context);
  return { ...table, entries, links, problems: [...table.problems, ...unread] };
}
