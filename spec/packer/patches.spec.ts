import {
  HardDiskSource,
  MemorySource,
  checkPatches,
  compare,
  diff,
  loadVfs,
  openStorage,
  pack,
} from '../../index.js';
import { archiveOf, layered, patchOf } from '../support/sources.js';
import { KEY, collector, contentsOf, noise, packed, tempFolder } from '../support/trees.js';
import { watching } from '../support/watching.js';

const V1 = {
  'same.bin': noise(100_000),
  'edited.txt': '1',
  'old name.txt': 'x',
  'maps/a.map': 'a',
  'maps/b.map': 'b',
};
const V2 = { 'same.bin': V1['same.bin'], 'edited.txt': '2', 'added.txt': 'new', 'maps/': '' };
const V3 = { 'same.bin': V1['same.bin'], 'edited.txt': '3', 'old name.txt': 'back' };

describe.each([undefined, KEY])('a patch with the secret %s', (secret) => {
  test('holds only what differs, from a folder and an archive alike', async () => {
    const output = collector();
    const result = await diff(await packed(new MemorySource(V1), { secret }), tempFolder(V2), output, {
      secret,
    });
    expect(result).toMatchObject({
      added: ['added.txt'],
      changed: ['edited.txt'],
      deleted: ['maps/a.map', 'maps/b.map', 'old name.txt'],
      files: 2,
    });
    expect(output.bytes.length).toBeLessThan(2000);
    const patch = await openStorage(output.bytes, { secret });
    expect(contentsOf(patch)).toEqual({ 'added.txt': 'new', 'edited.txt': '2' });
    expect(patch.info).toMatchObject({
      baseId: (await archiveOf(V1)).info.contentId,
      contentId: (await archiveOf(V2)).info.contentId,
    });
  });

  test('over its base reads as the new version, patch upon patch, and flattens to it', async () => {
    const vfs = layered(await patchOf(V1, V2, { secret }), await archiveOf(V1, { secret }));
    expect([contentsOf(vfs), vfs.list('maps')]).toEqual([contentsOf(new MemorySource(V2)), []]);
    vfs.mount(await patchOf(V2, V3, { secret }), { top: true });
    await checkPatches(vfs);
    expect(vfs.exists('maps')).toBe(false);
    const flat = await packed(vfs, { force: secret !== undefined });
    expect(Buffer.compare(flat, await packed(new MemorySource(V3)))).toBe(0);
  });
});

test('compare says the same without writing, and finds nothing between equal versions', async () => {
  expect(await compare(tempFolder(V2), new MemorySource(V3))).toMatchObject({
    added: ['old name.txt'],
    changed: ['edited.txt'],
    deleted: ['added.txt'],
  });
  const same = await compare(tempFolder({ ...V1, '.DS_Store': '' }), await archiveOf(V1));
  expect(same).toEqual({
    added: [],
    changed: [],
    deleted: [],
    baseId: same.contentId,
    contentId: same.baseId,
  });
});

test('a patch lists its deletions, and a miss names it', async () => {
  const patch = await patchOf(V1, V3, { name: 'Patch' });
  expect(patch.deletions()).toEqual(['maps']);
  expect(() => layered(patch).open('maps/a.map')).toThrow('The layer "Patch" deletes it.');
});

test('with exclusions a patch still fits the archive that was shipped', async () => {
  const exclude = '*.txt';
  expect((await compare(await archiveOf(V1), tempFolder(V2), { exclude })).baseId).toBe(
    (await archiveOf(V1)).info.contentId,
  );
  expect((await compare(tempFolder(V1), tempFolder(V2), { exclude })).baseId).toBe(
    (await archiveOf(V1, { exclude })).info.contentId,
  );
});

test('diff warns when the old version has more than its archives, and never replaces one of them', async () => {
  const path = `${tempFolder()}/base.jpak`;
  await pack(new MemorySource(V1), path);
  const vfs = layered(new MemorySource({ 'mod.txt': '' }), await openStorage(path));
  expect((await diff(vfs, new MemorySource(V2), collector())).warnings).toMatchObject([
    { message: expect.stringContaining('will fit none') },
  ]);
  await expect(diff(vfs, new MemorySource(V2), path)).rejects.toThrow(/would replace "base.jpak"/);
  await vfs.close();
});

test('findFile takes a patch and its base as one source', async () => {
  const [older, newer] = ['1', '2'].map((text) => ({ 'a/hero.png': 'a', 'z/hero.png': text }));
  expect(
    layered(await patchOf(older, newer), await archiveOf({ dlc: '' }), await archiveOf(older)).findFile(
      'hero.png',
    ),
  ).toBe('a/hero.png');
});

test('a patch that is repacked stays that patch, and is no version to diff from', async () => {
  const patch = await patchOf(V1, V2);
  const vfs = layered(
    await openStorage(await packed(patch, { secret: KEY }), { secret: KEY }),
    await archiveOf(V1),
  );
  await checkPatches(vfs);
  expect(vfs.exists('old name.txt')).toBe(false);
  await expect(compare(patch, new MemorySource(V3))).rejects.toMatchObject({
    code: 'EINVAL',
    message: expect.stringContaining('is a patch'),
  });
});

describe('the check of the base', () => {
  const patch = () => patchOf(V1, V2, { name: 'Patch' });

  test('takes a repacked but equal base, in any format, under unrelated layers and in a nested Vfs', async () => {
    for (const options of [{ secret: KEY, filters: [] }, { format: 'zip' }]) {
      await expect(
        checkPatches(
          layered(await patch(), await archiveOf({ dlc: '' }), layered(await archiveOf(V1, options))),
        ),
      ).resolves.toBeUndefined();
    }
  });

  test('names the patch and what it found', async () => {
    const wrong = await archiveOf(V3, { name: 'Base' });
    await expect(checkPatches(layered(await patch(), wrong))).rejects.toMatchObject({
      code: 'ERR_VFS_CHANGED',
      source: 'Patch',
      message: expect.stringContaining(`"Base" has ${wrong.info.contentId.slice(0, 12)}`),
    });
  });

  test('fails for a base above the patch, and for a missing patch between', async () => {
    await expect(checkPatches(layered(await archiveOf(V1), await patch()))).rejects.toMatchObject({
      code: 'ERR_VFS_CHANGED',
    });
    await expect(checkPatches(layered(await patchOf(V2, V3), await archiveOf(V1)))).rejects.toMatchObject({
      code: 'ERR_VFS_CHANGED',
    });
  });

  test('fails for a patch at another mount point than its base', async () => {
    await expect(checkPatches(layered(await patch(), [await archiveOf(V1), { at: 'data' }]))).rejects.toThrow(
      /same mount point/,
    );
  });

  test('is made again when a watched base is rebuilt, and passes once the patch is too', async () => {
    const folder = tempFolder({
      'game.xml': `<VFS>
        <FilesSource Type="Memory" Name="Markers"/>
        <FilesSource Type="Storage" Name="Patch" Path="patch.jpak"/>
        <FilesSource Type="Storage" Path="base.jpak"/>
      </VFS>`,
    });
    const [base, patchFile] = [`${folder}/base.jpak`, `${folder}/patch.jpak`];
    await pack(new MemorySource(V1), base);
    await diff(base, new MemorySource(V2), patchFile);
    const vfs = await loadVfs(`${folder}/game.xml`);
    const errors = [];
    const eventsOf = await watching(vfs, [vfs.source('Markers')], { onError: (error) => errors.push(error) });
    try {
      await eventsOf(() => pack(new MemorySource({ ...V1, 'more.txt': '' }), base), 1);
      expect(errors.splice(0)).toMatchObject([{ code: 'ERR_VFS_CHANGED', source: 'Patch' }]);
      await eventsOf(() => diff(base, new MemorySource(V2), patchFile), 1);
      expect([errors, vfs.exists('more.txt')]).toEqual([[], false]);
    } finally {
      await vfs.close();
    }
  });

  test('can be turned off for a base that is a loose folder', async () => {
    const vfs = layered(await patchOf(V2, V3), await patch(), new HardDiskSource(tempFolder(V1)));
    await expect(checkPatches(vfs)).rejects.toMatchObject({ source: 'Patch' });
    await checkPatches(vfs, { except: [vfs.source('Patch')] });
    expect(contentsOf(vfs)).toEqual(contentsOf(new MemorySource(V3)));
  });
});
