// Which parts a head names. It takes no secret to read that.
import { disk } from '#disk';
import { readExtension, readTrailer } from '../formats/jpak/container.js';
import { HEADER } from '../formats/jpak/layout.js';
import { decodeParts } from '../formats/jpak/parts/part-list.js';
import { splitSections } from '../formats/jpak/sections.js';
import { FileStream } from '../io/disk/file-stream.js';
import { unlessMissing } from '../io/disk/file-system.js';
import { codeOf } from '../lib/errors.js';
import { type Limits, resolveLimits } from '../lib/limits.js';
import type { Part } from '../lib/plugins/publishing.js';
import { type VirtualStream, withStream } from '../lib/streams/virtual-stream.js';

export type Version = readonly Part[];

/** What a head shows without its secret. */
export interface HeadFacts {
  isEncrypted: boolean;
  /** The parts that it names, and then those of the versions before it. */
  history: Version[];
}

/** The facts of a file that is missing, damaged or no archive. */
export const NO_HEAD: HeadFacts = { isEncrypted: false, history: [] };

export async function factsOf(head: VirtualStream, limits: Limits): Promise<HeadFacts> {
  try {
    const header = await head.read(0, HEADER.size);
    const trailer = await readTrailer(head, header, { limits });
    const sections = splitSections(await readExtension(head, trailer, { limits }));
    const lists = ['part', 'past'].flatMap((tag) => sections.get(tag) ?? []);
    return { isEncrypted: HEADER.read(header).secret !== 0, history: lists.map((list) => decodeParts(list)) };
  } catch (error) {
    if (codeOf(error) === 'ERR_VFS_CORRUPT') return NO_HEAD;
    throw error;
  }
}

export async function factsAt(path: string, limits: Limits = resolveLimits(undefined)): Promise<HeadFacts> {
  const file = unlessMissing(() => new FileStream(disk.fs, path));
  return file ? withStream(file, () => factsOf(file, limits)) : NO_HEAD;
}

export const namesIn = (versions: readonly Version[]): Set<string> =>
  new Set(versions.flat().map(({ name }) => name));
