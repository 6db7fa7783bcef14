import { BytesStream, type FileData, type FileSource, pathKey } from '../index.js';
import { checkOptions } from '../lib/check-options.js';
import {
  assertOpen,
  copy,
  copyFileData,
  driversIn,
  fileAt,
  fold,
  hashStream,
  labelOf,
  openUnchecked,
  quote,
  readFromDisk,
} from '../lib/services/conformance.js';
import { Findings, demand, demandBytes } from './findings.js';
import { checkNames } from './name-rules.js';
import { checkStreams, unlessRemote } from './stream-rules.js';
import { checkWrites } from './write-rules.js';

/** For `checkSource`. */
export interface CheckSourceOptions {
  /** The folder in which a writable source is written to, or `false` to write nothing. Default: the root. */
  writeIn?: string | false;
}

async function checkFile(findings: Findings, source: FileSource, path: string): Promise<void> {
  const subject = quote(path);
  const bytes = await findings.check('Every listed file can be read', subject, async () =>
    copy(await source.readFile(path)),
  );
  if (!bytes) return;
  await findings.check("A file's size is what a read returns", subject, () => {
    const size = source.stat(path)?.size;
    demand(size === bytes.length, `stat gives ${size}, and a read ${bytes.length}`);
  });
  await findings.check('Synchronous reads give the same bytes', subject, () =>
    demandBytes(unlessRemote(() => source.readFileSync(path)) ?? bytes, bytes, 'readFileSync'),
  );
  await findings.check('A path is found in any letter case', subject, () => {
    const spellings = [path.toUpperCase(), path.toLowerCase(), path.normalize('NFD')];
    for (const other of spellings.filter((spelling) => fold(spelling) === fold(path))) {
      demand(pathKey(source.stat(other)?.path ?? '') === pathKey(path), `${quote(other)} is not found`);
    }
  });
  const stored = fileAt(source, path);
  await findings.check(
    'readFoundInto gives the same bytes, and only to a buffer of their size',
    subject,
    () => {
      const target = new Uint8Array(bytes.length);
      if (stored.readInto(target)) demandBytes(target, bytes, 'readFoundInto');
      demand(!stored.readInto(new Uint8Array(bytes.length + 1)), 'it fills a longer one');
    },
  );
  await findings.check('hashFound gives the SHA-256 of the bytes', subject, async () => {
    const recorded = await stored.recordedHash();
    demand(!recorded || recorded === (await hashStream(new BytesStream(bytes))), `it gives ${recorded}`);
  });
  await findings.check('locateBytes names a file on disk with the same bytes', subject, () => {
    const { bytesPath } = stored;
    if (bytesPath !== undefined) demandBytes(readFromDisk(bytesPath), bytes, 'locateBytes');
  });
  // The source's own streams, without the checks that open() puts around them: filters get them so.
  await checkStreams(findings, subject, () => openUnchecked(source, path), bytes);
}

function checkExpected(findings: Findings, source: FileSource, path: string, data: FileData): Promise<void> {
  return findings.check('The expected files are listed, with their contents', quote(path), async () => {
    const entry = source.stat(path);
    demand(entry, 'it does not exist');
    const isListed = entry.name === '' || source.list(`${path}/..`).some(({ name }) => name === entry.name);
    demand(isListed, 'its folder does not list it');
    if (/[/\\]$/.test(path)) demand(entry.type === 'directory', 'it is a file');
    else demandBytes(await source.readFile(path), copyFileData(data), 'reading it');
  });
}

/**
 * Walks a source and reads each of its files in many ways, so give it a small one. `expected` names files that it
 * must have, among any others, as for a `MemorySource`. A writable source is written to, in a new folder that is
 * removed again. The source stays open.
 *
 * Rejects with one `ERR_VFS_CONFORMANCE` that lists every broken rule.
 */
export async function checkSource(
  source: FileSource,
  expected: Record<string, FileData> = {},
  options: CheckSourceOptions = {},
): Promise<void> {
  checkOptions(options, 'checkSource');
  const { writeIn = '' } = options;
  assertOpen(source);
  const findings = new Findings();
  const writes = source.writable && writeIn !== false;
  let isWalkable = true;
  for (const driver of driversIn(source)) {
    if (!(await checkNames(findings, driver))) isWalkable = false;
  }
  const files = await findings.check('There are files to check', quote(''), () => {
    if (!isWalkable) return [];
    const paths = source.getFiles('', { recurse: true });
    demand(paths.length > 0 || writes, 'it lists none');
    return paths;
  });
  for (const path of files ?? []) await checkFile(findings, source, path);
  for (const [path, data] of Object.entries(expected)) await checkExpected(findings, source, path, data);
  if (writes && isWalkable) await checkWrites(findings, source, writeIn);
  findings.conclude(`The source ${labelOf(source)}`);
}
