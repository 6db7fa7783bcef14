// Which files a game reads as it starts, and in what order.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

const MODELLED_FILES = 500;
const LARGEST_FILE = 256 * 1024;
const LONGEST_RUN = 8;

/** The files of a recorded trace that the source has, in first-use order. */
export function recordedStartUp(source, tracePath) {
  const { traceEvents } = JSON.parse(readFileSync(tracePath, 'utf8'));
  const paths = traceEvents.toSorted((a, b) => a.ts - b.ts).map(({ args }) => args.path);
  return [...new Set(paths)].filter((path) => source.exists(path));
}

/**
 * For assets whose game cannot be traced: short runs of neighbouring files, as the frames of an animation are, from
 * places that a hash picks. Large files are left out, since games stream those. It takes at most half of the files.
 */
export function modelledStartUp(source) {
  const files = source
    .getFiles('', { recurse: true })
    .filter((path) => source.stat(path).size <= LARGEST_FILE);
  const wanted = Math.min(MODELLED_FILES, Math.ceil(files.length / 2));
  const chosen = new Set();
  for (let run = 0; chosen.size < wanted; run++) {
    const hash = createHash('sha256').update(String(run)).digest();
    const first = hash.readUInt32LE(0) % files.length;
    for (const path of files.slice(first, first + 1 + (hash[4] % LONGEST_RUN))) chosen.add(path);
  }
  return [...chosen].slice(0, wanted);
}
