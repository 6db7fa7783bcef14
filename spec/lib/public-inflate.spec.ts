// On a release of Node that is not tested, and on Bun and Deno, inflating must do without zlib's undocumented members.
import { join } from 'node:path';
import { MemorySource } from '../../index.js';
import { ROOT, watch } from '../cli/command-line.js';
import { zipOf } from '../support/foreign-archives.js';
import { packed, prose, tempFolder } from '../support/trees.js';

const FILES = { tiny: prose(300), block: prose(40_000, 2), large: prose(700_000, 3) };

/** Pretends to be another runtime before the package loads, and counts the uses of both ways to inflate. */
const programUnder = (versions) => `
  const zlib = require('node:zlib');
  const { deepStrictEqual } = require('node:assert');
  const { readFileSync } = require('node:fs');
  Object.defineProperty(process, 'versions', { value: { ...process.versions, ...${JSON.stringify(versions)} } });
  const used = new Set();
  for (const name of ['createInflateRaw', 'inflateRawSync']) {
    const real = zlib[name];
    Object.defineProperty(zlib, name, { value: (...args) => (used.add(name), real(...args)) });
  }
  const { openStorage } = require(${JSON.stringify(join(ROOT, 'dist/cjs/index.js'))});
  (async () => {
    for (const archive of ['game.jpak', 'game.zip']) {
      const storage = await openStorage(archive);
      for (const path of ${JSON.stringify(Object.keys(FILES))}) {
        const bytes = readFileSync(path);
        deepStrictEqual(Buffer.from(storage.readFileSync(path)), bytes);
        deepStrictEqual(Buffer.from(await storage.readFile(path)), bytes);
        deepStrictEqual(Buffer.from(storage.open(path).readSync(100, 150)), bytes.subarray(100, 250));
      }
    }
    const ways = [...used];
    const damaged = await openStorage('damaged.zip');
    console.log(JSON.stringify({ ways, code: await damaged.readFile('tiny').catch(({ code }) => code) }));
  })();`;

test.each([
  [{ node: '999.0.0' }, 'inflateRawSync'],
  [{ bun: '1.2.0' }, 'inflateRawSync'],
  [{ deno: '2.0.0' }, 'inflateRawSync'],
  [{ node: '20.15.0' }, 'createInflateRaw'],
])('under %j, archives are read with %s alone', async (versions, way) => {
  const folder = tempFolder({
    ...FILES,
    'game.jpak': await packed(new MemorySource(FILES)),
    'game.zip': await packed(new MemorySource(FILES), { format: 'zip' }),
    'damaged.zip': zipOf([{ name: 'tiny', data: FILES.tiny }]).fill(0xff, 40, 60),
  });
  const result = await watch(process.execPath, ['-e', programUnder(versions)], folder).ended;
  expect(result.stderr).toBe('');
  expect(result.json).toEqual({ ways: [way], code: 'ERR_VFS_CORRUPT' });
});
