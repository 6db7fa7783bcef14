import { codeOf, messageOf, quote } from '../lib/errors.js';
import type { FileSource } from '../lib/file-source.js';
import { familyOf, holdersIn } from '../lib/services/source-facts.js';
import { StoredEntry } from '../lib/services/stored-entry.js';
import { formatPath } from '../lib/paths/path.js';
import type { Warning } from '../lib/source-values.js';
import { drain } from '../lib/streams/drain.js';
import { hashStream } from '../lib/streams/hash-stream.js';
import type { ReadOptions } from '../lib/streams/virtual-stream.js';
import { FilteredSource } from '../sources/filtered/filtered-source.js';
import type { ModsSource } from '../sources/mods/mods-source.js';
import { type OpenSourceOptions, type SourceInput, withInput } from './input/open-input.js';
import { type Item, archivesIn, isArchive, takeInventory } from './input/inventory.js';
import { Reporter } from './reporter.js';

/** One fault that `verify` found. */
export interface Problem {
  /** The code of the error that a reader would get. */
  code: string;
  message: string;
  /** Absent for a fault of the archive as a whole. */
  path?: string;
  source: string;
}

/** The summary of a verification. */
export interface VerifyResult {
  /** Whether there are no problems. */
  ok: boolean;
  files: number;
  size: number;
  /** The files that have no checksum, as in a folder or a WAD. They were read, but a changed byte would not show. */
  unchecked: number;
  problems: Problem[];
  warnings: Warning[];
}

async function problemWith(
  item: Item,
  options: ReadOptions,
  reporter: Reporter,
): Promise<Problem | undefined> {
  const place = { path: formatPath(item.path), source: item.stored.holder.name };
  try {
    const { holder, found } = item.stored;
    const released = isArchive(holder) ? holder.archive.index.released : undefined;
    if (released?.isDelta(found!) && !released.baseOf?.(found!.path)) {
      // Without its base, only the delta itself can be checked.
      await drain(released.openStored(found!), options);
      reporter.advance(item, item.size);
      return undefined;
    }
    const hash = await hashStream(item.open(), options, (chunk) => reporter.advance(item, chunk.length));
    // Hashes that cannot be read are reported once, for the archive.
    const recorded = await item.stored.recordedHash(options)?.catch(() => undefined);
    if (recorded === undefined || recorded === hash) return undefined;
    return {
      code: 'ERR_VFS_CORRUPT',
      message: `${quote(item.path)} does not have the SHA-256 that its archive records.`,
      ...place,
    };
  } catch (error) {
    options.signal?.throwIfAborted();
    return { code: codeOf(error) ?? 'EIO', message: messageOf(error), ...place };
  }
}

/** An encrypted ZIP entry may have no CRC, but then it is authenticated. */
function hasChecksum({ stored }: Item): boolean {
  const { holder, found } = stored;
  if (holder instanceof FilteredSource) return true;
  if (!isArchive(holder)) return stored.recordedHash()?.catch(() => {}) !== undefined;
  const { index } = holder.archive;
  if (index.hashOf) return true;
  const { checksum, filters } = index.describe(found!);
  return checksum !== undefined || filters.some((filter) => filter.startsWith('winzip-aes'));
}

/** Told by their shape, since a plugin's source may have `mods` of its own. */
function brokenModsOf(source: FileSource): Problem[] {
  const { mods } = source as Partial<ModsSource>;
  return (Array.isArray(mods) ? mods : [])
    .filter((mod) => typeof mod?.error?.message === 'string')
    .map(({ name, error }) => ({ code: error!.code, message: error!.message, source: name }));
}

/** Reads every file of every layer, hidden ones too, and reports all faults. It rejects only if `from` cannot be opened or listed. */
export function verify(from: SourceInput, options: OpenSourceOptions): Promise<VerifyResult> {
  const reporter = new Reporter(options);
  return withInput(from, { ...options, onWarning: reporter.warn }, async (source) => {
    const problems: Problem[] = [];
    for (const { source: archive, index } of archivesIn(source)) {
      for (const message of await index.findProblems(options.signal)) {
        problems.push({ code: 'ERR_VFS_CORRUPT', message, source: archive.name });
      }
    }
    problems.push(...familyOf(source).flatMap(brokenModsOf));
    const reported = new Set(problems.map(({ message }) => message));
    const isNew = ({ message }: Warning): boolean => !reported.has(message);
    const warn = (warning: Warning): void => (isNew(warning) ? reporter.warn(warning) : undefined);
    const files = holdersIn(source)
      .flatMap((layer) => takeInventory(layer, { warn }))
      .filter(({ type }) => type === 'file');
    const size = reporter.expect(files.filter(isSized));
    const outcomes = new Map<Item, Problem | undefined>();
    const check = async (file: Item, reading: ReadOptions): Promise<unknown> =>
      outcomes.set(file, await problemWith(file, reading, reporter));
    await StoredEntry.visitAll(files, (file) => file.stored, check, options);
    // In name order, whichever was read first.
    for (const file of files) if (outcomes.get(file)) problems.push(outcomes.get(file)!);
    return {
      ok: problems.length === 0,
      files: files.length,
      size,
      unchecked: files.filter((file) => !hasChecksum(file)).length,
      problems,
      warnings: reporter.warnings.filter(isNew),
    };
  });
}

/** A filtered file can be too damaged to tell its size. Reading it then reports that. */
function isSized(file: Item): boolean {
  try {
    return file.size >= 0;
  } catch {
    return false;
  }
}
