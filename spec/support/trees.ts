import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pack } from '../../index.js';

const made = [];
afterAll(() => made.splice(0).forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** Writes a record of path to text or bytes. A path that ends with a slash makes a folder. */
export function writeTree(root, files) {
  for (const [path, data] of Object.entries(files)) {
    const full = join(root, path);
    mkdirSync(path.endsWith('/') ? full : dirname(full), { recursive: true });
    if (!path.endsWith('/')) writeFileSync(full, data);
  }
  return root;
}

/** A new folder with these files, removed when the test file ends. */
export function tempFolder(files = {}) {
  // The native call also spells out a short name such as RUNNER~1 on Windows, as the library does.
  made.push(realpathSync.native(mkdtempSync(join(tmpdir(), 'jade-vfs-'))));
  return writeTree(made.at(-1), files);
}

/** Every file below a folder on disk, as path to text. Links are not followed, which newer Nodes' `recursive` does. */
export function readTree(root, below = '') {
  const entries = readdirSync(join(root, below), { withFileTypes: true }).flatMap((entry) => {
    if (entry.isDirectory()) return Object.entries(readTree(root, `${below}${entry.name}/`));
    return entry.isFile() ? [[below + entry.name, readFileSync(join(root, below, entry.name), 'utf8')]] : [];
  });
  return Object.fromEntries(entries);
}

/** Every file of a source, as path to text. */
export function contentsOf(source, dir = '') {
  return Object.fromEntries(
    source.getFiles(dir, { recurse: true }).map((path) => [path, source.readFileSync(path, 'utf8')]),
  );
}

/** Bytes that do not compress, the same for the same seed. */
export function noise(length, seed = 1) {
  const bytes = new Uint8Array(length);
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  for (let at = 0; at < length; at++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    bytes[at] = state >>> 24;
  }
  return bytes;
}

/** Bytes that compress to about half, and differ at every offset. */
export function prose(length, seed = 1) {
  return noise(length, seed).map((byte) => 97 + (byte & 15));
}

/** Far quicker than toEqual on large arrays, and blind to the realm that they come from. */
export function expectBytes(actual, expected) {
  expect(actual.length).toBe(expected.length);
  expect(Buffer.compare(actual, expected)).toBe(0);
}

/** An OutputStream that keeps what it gets. */
export function collector() {
  const chunks = [];
  return {
    state: 'open',
    get bytes() {
      return new Uint8Array(Buffer.concat(chunks));
    },
    async write(chunk) {
      chunks.push(chunk.slice());
    },
    async close() {
      this.state = 'closed';
    },
    async abort() {
      this.state = 'aborted';
    },
  };
}

/** The bytes of a pack of any source. */
export async function packed(from, options = {}) {
  const output = collector();
  await pack(from, output, options);
  return output.bytes;
}

/** The error that a call throws or rejects with. */
export async function failureOf(call) {
  try {
    await call();
  } catch (error) {
    return error;
  }
  throw new Error('The call did not fail.');
}

/** Waits for something that happens by itself, such as a watcher's event. */
export async function until(condition) {
  const deadline = Date.now() + 30_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

export const KEY = `hex:${'0123456789abcdef'.repeat(4)}`;
export const OTHER_KEY = `hex:${'fedcba9876543210'.repeat(4)}`;
