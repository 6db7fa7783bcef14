import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import {
  MemorySource,
  diff,
  generateSigningKeys,
  loadVfs,
  openSource,
  openStorage,
  pack,
  verify,
} from '../../../index.js';
import { forged, setCell } from '../../support/forging.js';
import { expectGame } from '../../support/releases.js';
import {
  KEY,
  collector,
  expectBytes,
  failureOf,
  noise,
  packed,
  prose,
  tempFolder,
} from '../../support/trees.js';

// Entries 1 to 4, stored as they are: 1,000 bytes, 1,000 bytes, three blocks with their table, and nothing.
const FILES = {
  'a.bin': noise(1000, 1),
  'b.bin': noise(1000, 2),
  'c.bin': noise(150_000, 3),
  d: new Uint8Array(),
};
const [ENTRIES, A_START, C_START, C_STORED] = [5, 56, 2056, 150_000 + 3 * 32];
const REFUSED = (message) => ({ code: 'ERR_VFS_SIGNATURE', message: expect.stringMatching(message) });
let signingKey, publicKey, otherKey, signed;

beforeAll(async () => {
  ({ signingKey, publicKey } = await generateSigningKeys());
  otherKey = (await generateSigningKeys()).publicKey;
  signed = await packed(new MemorySource(FILES), { signingKey, release: 7, filters: [] });
});

const sha256 = (bytes) => createHash('sha256').update(bytes).digest();
const open = (bytes, key = publicKey) => openStorage(bytes, { publicKey: key });

describe('a signed archive', () => {
  test.each([{}, { secret: KEY }, { partSize: 60_000 }])('reads whole and in ranges: %j', async (options) => {
    const files = {
      ...FILES,
      'long.txt': prose(17_000_000),
      'edge.bin': noise(65_536),
      'over.bin': noise(65_537),
    };
    const path = join(tempFolder(), 'game.jpak');
    const { contentId } = await pack(new MemorySource(files), path, { ...options, signingKey, release: 7 });
    for (const key of [publicKey, [otherKey, ` ${publicKey}\n`], undefined]) {
      const source = await openStorage(path, { publicKey: key, secret: options.secret });
      expect(source.info).toMatchObject({ signed: true, release: 7, contentId });
      await expectGame(source, files);
      expectBytes(
        source.open('long.txt').readSync(16_900_000, 200_000),
        files['long.txt'].subarray(16_900_000),
      );
      await source.close();
    }
    expect((await verify(path, { publicKey, secret: options.secret })).problems).toEqual([]);
  });

  test('is the same bytes each time, and an update keeps its files', async () => {
    const path = join(tempFolder(), 'game.jpak');
    const options = { signingKey, release: 7, filters: [], update: true };
    await pack(new MemorySource(FILES), path, options);
    expect((await pack(new MemorySource(FILES), path, options)).reused).toBe(4);
    expectBytes(readFileSync(path), signed);
  });
});

describe('under a public key', () => {
  test.each([
    ['a renamed file', ({ index }) => (index.get('name')[0][0] = 65), /changed after it was signed/],
    [
      'a dropped file',
      ({ index }) => setCell(index.get('size')[0], ENTRIES, 0, 3),
      /changed after it was signed/,
    ],
    ['a file made a deletion', ({ index }) => (index.get('kind')[0][1] = 1), /changed after it was signed/],
    ['another release number', ({ index }) => index.get('rels')[0][0]++, /release number/],
    [
      'a patch made of it',
      ({ index }) => index.set('base', [new Uint8Array(32)]),
      /changed after it was signed/,
    ],
    [
      'a root that starts elsewhere',
      ({ index }) => setCell(index.get('strt')[0], ENTRIES, 0, 2),
      /list of files/,
    ],
    ['a stripped signature', ({ extension }) => extension.clear(), /signature was removed/],
    ['a stripped flag', (pieces) => (pieces.features = 0), /not signed/],
    [
      'other hashes',
      ({ index, body }) => {
        const hashes = body.subarray(-32 * ENTRIES);
        hashes[40] ^= 1;
        new DataView(index.get('head')[0].buffer, index.get('head')[0].byteOffset).setUint32(
          52,
          crc32(hashes),
          true,
        );
      },
      /list of files/,
    ],
  ])('%s does not open', async (_, edit, message) => {
    expect(await failureOf(async () => open(await forged(signed, edit)))).toMatchObject(REFUSED(message));
  });

  test.each([
    ['another key', () => open(signed, otherKey), /another key/],
    ['an unsigned archive', async () => open(await packed(new MemorySource(FILES))), /not signed/],
    ['a ZIP', async () => open(await packed(new MemorySource(FILES), { format: 'zip' })), /not signed/],
    ['a folder', () => openSource(tempFolder(), { publicKey }), /folder/],
    [
      "a configuration in an archive's place",
      () => openSource(join(tempFolder({ 'game.jpak': '<VFS/>' }), 'game.jpak'), { publicKey }),
      /not signed/,
    ],
  ])('%s is refused', async (_, attempt, message) => {
    expect(await failureOf(attempt)).toMatchObject(REFUSED(message));
  });

  async function expectNoByteOf(bytes, path, offset) {
    // The checksums alone let it through, so it is the signature that stops it.
    expect((await openStorage(bytes)).readFileSync(path)).not.toEqual(FILES[path]);
    const source = await open(bytes);
    for (const read of [
      () => source.readFile(path),
      () => source.readFileSync(path),
      () => source.open(path).read(offset, 1),
      () => source.open(path).readSync(offset, 1),
      () => expectGame(source, FILES),
    ])
      expect(await failureOf(read)).toMatchObject(REFUSED(/not what the publisher signed/));
    return source;
  }

  test('a changed byte with its CRC repaired is never returned', async () => {
    const bytes = await forged(signed, ({ index, body }) => {
      body[A_START + 5] ^= 1;
      setCell(index.get('csum')[0], ENTRIES, 1, crc32(body.subarray(A_START, A_START + 1000)));
    });
    await expectNoByteOf(bytes, 'a.bin', 900);
  });

  test.each([false, true])(
    'nor from a range of a long file (its table repaired: %s)',
    async (repairsTable) => {
      const bytes = await forged(signed, ({ index, body }) => {
        const blob = body.subarray(C_START, C_START + C_STORED);
        const checksums = body.subarray(C_START + C_STORED, C_START + C_STORED + 12);
        blob[70_000] ^= 1;
        if (repairsTable) sha256(blob.subarray(65_536, 131_072)).copy(blob, 150_032);
        for (const block of [1, 2])
          checksums.writeUInt32LE(crc32(blob.subarray(block * 65_536, (block + 1) * 65_536)), 4 * block);
        setCell(index.get('csum')[0], ENTRIES, 3, crc32(checksums));
      });
      const source = await expectNoByteOf(bytes, 'c.bin', 66_000);
      if (!repairsTable) expectBytes(await source.open('c.bin').read(0, 10), FILES['c.bin'].subarray(0, 10));
    },
  );

  test("nor another file's bytes", async () => {
    const bytes = await forged(signed, ({ index }) => {
      setCell(index.get('strt')[0], ENTRIES, 1, A_START + 1000);
      setCell(index.get('csum')[0], ENTRIES, 1, crc32(FILES['b.bin']));
    });
    await expectNoByteOf(bytes, 'a.bin', 0);
  });

  test('a swapped part is named', async () => {
    const folder = tempFolder();
    const { parts } = await pack(new MemorySource(FILES), join(folder, 'game.jpak'), {
      signingKey,
      release: 1,
      partSize: 50_000,
    });
    writeFileSync(join(folder, parts.at(-4)), readFileSync(join(folder, parts.at(-3))));
    const source = await open(join(folder, 'game.jpak'));
    expect(await failureOf(() => source.readFile('c.bin'))).toMatchObject(REFUSED(parts.at(-4)));
    await source.close();
  });

  test("a patch's deletions are signed", async () => {
    const patch = collector();
    await diff(new MemorySource(FILES), new MemorySource({ d: '' }), patch, { signingKey, release: 8 });
    expect((await open(patch.bytes)).deletions()).toEqual(['a.bin', 'b.bin', 'c.bin']);
    const fewer = await forged(patch.bytes, ({ index }) => index.get('size')[0][0]--);
    expect(await failureOf(() => open(fewer))).toMatchObject(REFUSED(/changed after/));
  });
});

describe('in a configuration', () => {
  const load = (attributes, options) => {
    const xml = `<VFS><FilesSource Path="game.jpak" ${attributes}/></VFS>`;
    return loadVfs(join(tempFolder({ 'game.jpak': signed, 'game.xml': xml }), 'game.xml'), options);
  };

  test('PublicKey takes a list', async () => {
    await (await load(`Type="Storage" PublicKey="${otherKey}; ${publicKey}"`)).close();
    expect(await failureOf(() => load(`Type="Storage" PublicKey="${otherKey}"`))).toMatchObject(
      REFUSED(/another key/),
    );
  });

  test('an empty PublicKey is a mistake, and does not turn checking off', async () => {
    expect(await failureOf(() => load('Type="Storage" PublicKey=";"'))).toMatchObject({
      code: 'ERR_VFS_CONFIG',
    });
  });

  test("the game's key holds, whatever the file says", async () => {
    for (const attributes of [
      'Type="Storage"',
      `Type="Storage" PublicKey="${publicKey}"`,
      'Type="DevServer"',
    ])
      expect(await failureOf(() => load(attributes, { publicKey: otherKey }))).toMatchObject(REFUSED(/sign/));
  });
});

test('keys in the wrong place are told, and never repeated', async () => {
  const attempts = [
    () => open(signed, signingKey),
    () => open(signed, []),
    () => open(signed, ''),
    () => packed(new MemorySource(FILES), { signingKey: publicKey }),
  ];
  for (const attempt of attempts) {
    const { code, message } = await failureOf(attempt);
    expect([code, /[0-9a-f]{64}/.test(message)]).toEqual(['EINVAL', false]);
  }
});
