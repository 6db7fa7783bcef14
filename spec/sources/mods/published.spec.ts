import { readdirSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { MemorySource, generateSigningKeys, pack } from '../../../index.js';
import { load, vfsOf } from '../../support/configuration.js';
import { loadedIn, modsAt, reasonsIn } from '../../support/mods.js';
import { contentsOf, expectBytes, noise, packed, tempFolder } from '../../support/trees.js';

describe('a mod in parts', () => {
  const publish = (folder, seed) =>
    pack(new MemorySource({ big: noise(200_000, seed) }), `${folder}/hd-1.2.jpak`, {
      partSize: 2 ** 16,
      update: true,
    });
  const partsIn = (folder) => readdirSync(folder).filter((name) => name.endsWith('.bin'));

  test.each([undefined, '*'])(
    'loads without a word of its parts, old or new, with the pattern %s',
    async (pattern) => {
      const folder = tempFolder();
      await publish(folder, 1);
      const { mods, warnings } = await modsAt(folder, { pattern });
      await publish(folder, 2);
      await mods.rescan();
      expectBytes(mods.readFileSync('big'), noise(200_000, 2));
      for (const [from, to, loaded] of [
        ['hd-1.2.jpak', 'z.jpak', ['z.jpak']],
        ['z.jpak', 'hd-1.2.jpak.old', []],
      ]) {
        renameSync(`${folder}/${from}`, `${folder}/${to}`);
        await mods.rescan();
        expect(mods.mods.map(({ name }) => name)).toEqual(loaded);
      }
      expect([partsIn(folder).length > 4, warnings]).toEqual([true, []]);
    },
  );

  test.each([
    ['missing', (path) => rmSync(path), /is missing/],
    ['cut short', (path) => truncateSync(path, 9), /has 9 bytes/],
  ])('is left out while a part is %s', async (_state, spoil, message) => {
    const folder = tempFolder();
    await publish(folder, 1);
    const { mods, warnings } = await modsAt(folder);
    spoil(`${folder}/${partsIn(folder)[1]}`);
    await mods.rescan();
    expect([mods.exists('big'), reasonsIn(mods), warnings]).toEqual([
      false,
      { 'hd-1.2.jpak': 'unreadable' },
      [expect.stringMatching(message)],
    ]);
    await publish(folder, 1);
    await mods.rescan();
    expectBytes(mods.readFileSync('big'), noise(200_000, 1));
  });

  test('gets one warning if its head is missing', async () => {
    const folder = tempFolder();
    await publish(folder, 1);
    rmSync(`${folder}/hd-1.2.jpak`);
    expect((await modsAt(folder)).warnings).toEqual([expect.stringContaining('"hd-1.2.jpak" is missing')]);
  });
});

describe('with a public key', () => {
  let files, keys;
  beforeAll(async () => {
    keys = await Promise.all([1, 2, 3].map(() => generateSigningKeys()));
    const mod = (name, options) => packed(new MemorySource({ [name]: name }), options);
    files = {
      'mods/a.jpak': await mod('a', { signingKey: keys[0].signingKey, release: 1 }),
      'mods/b.jpak': await mod('b', { signingKey: keys[1].signingKey, release: 1 }),
      'mods/folder/x': '',
      'mods/plain.jpak': await mod('plain'),
      'mods/stranger.jpak': await mod('stranger', { signingKey: keys[2].signingKey, release: 1 }),
      'mods/z.zip': await mod('z', { format: 'zip' }),
      'mods/readme.txt': 'Mods go here.',
    };
  });

  test('only the mods that one of the keys has signed load, and the others say why', async () => {
    const publicKey = [keys[0].publicKey, keys[1].publicKey];
    const folder = `${tempFolder(files)}/mods`;
    const { mods, warnings } = await modsAt(folder, { publicKey });
    expect([loadedIn(mods), Object.values(reasonsIn(mods))]).toEqual([
      ['a.jpak', 'b.jpak'],
      Array(4).fill('unsigned'),
    ]);
    expect(warnings).toEqual(
      [
        /"folder" is a folder/,
        /plain.jpak.*not signed/,
        /stranger.jpak.*another key/,
        /z.zip.*not signed/,
      ].map((text) => expect.stringMatching(text)),
    );
    expect(mods.mods.filter(({ files }) => files)).toHaveLength(2);
    expect(() => mods.enable('folder')).toThrow('is a folder');
    await expect(modsAt(folder, { publicKey, strict: true })).rejects.toMatchObject({
      code: 'ERR_VFS_SIGNATURE',
    });
  });

  test('XML takes a list of keys', async () => {
    const list = `${keys[0].publicKey}; ${keys[1].publicKey}`;
    const vfs = await load(vfsOf(`<FilesSource Type="Mods" Path="mods" PublicKey="${list}"/>`), files, {
      onWarning() {},
    });
    expect(contentsOf(vfs)).toEqual({ a: 'a', b: 'b' });
  });

  test('a key that is mistyped or empty is an error, and lets nothing in', async () => {
    for (const publicKey of ['', [], 'abc', null])
      await expect(modsAt(tempFolder(), { publicKey })).rejects.toMatchObject({ code: 'EINVAL' });
    await expect(load(vfsOf('<FilesSource Type="Mods" Path="mods" PublicKey=""/>'), files)).rejects.toThrow(
      /public ?key/i,
    );
  });
});
