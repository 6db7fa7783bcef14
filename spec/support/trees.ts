import { mkdtempSync, readFileSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pack } from '../../index.js';
import { writeTree } from './write-tree.js';

export * from './portable.js';
export { writeTree };

const made = [];
afterAll(() => made.splice(0).forEach((folder) => rmSync(folder, { recursive: true, force: true })));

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
