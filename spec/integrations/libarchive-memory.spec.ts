import { join } from 'node:path';
import { truncateSync } from 'node:fs';
import libarchive from '../../integrations/libarchive/index.js';
import { outcomeIn } from '../reliability/capped.js';
import { ARCHIVERS, archiveBy, describeWithArchivers } from '../support/archivers.js';
import { loadedIn, modsIn, reasonsIn } from '../support/mods.js';
import { failureOf, tempFolder } from '../support/trees.js';

const plugins = [libarchive];
const FILES = { 'a.txt': 'alpha', empty: '', 'maps/b.txt': 'beta '.repeat(1000) };

describeWithArchivers('mods that are decoded into memory', () => {
  test.each([
    [6, 250, 'left alone', 700],
    [12, 40, 'all read at once', 420],
  ])(
    '%i disabled ones of %i MB each are not held when they are %s',
    async (count, size, use, memoryMib) => {
      const folder = tempFolder({ zeros: '', 'about.txt': 'about' });
      truncateSync(join(folder, 'zeros'), size * 1e6);
      const archive = archiveBy('7z a -t7z -mx=1 OUT', folder);
      const names = [...'abcdefghijkl'.slice(0, count)];
      const files = Object.fromEntries(names.map((name) => [`${name}.7z`, archive]));
      const body = `
      const mods = await jade.openMods('.', { plugins: [entry('integrations/libarchive').default] });
      const read = mods.mods.slice(0, ${use === 'left alone' ? 0 : count});
      for (const text of await Promise.all(read.map(({ files }) => files.readFile('about.txt', 'utf8'))))
        require('node:assert').equal(text, 'about');`;
      const order = names.map((name) => `-${name}`).join('\n');
      expect(await outcomeIn({ ...files, 'load-order.txt': order }, body, { memoryMib })).toBe('done');
    },
    90_000,
  );

  test.each(['7z', 'RAR 4', 'RAR 5', 'tar', 'tar.gz', 'tar.xz', 'tar.bz2'])(
    'a %s that is enabled again serves its files at once',
    async (kind) => {
      const { mods } = await modsIn({ 'a.pak': ARCHIVERS[kind](FILES), 'load-order.txt': '-a' }, { plugins });
      for (const read of ['readFileSync', 'readFile', 'readFileSync']) {
        mods.enable('a');
        for (const [path, text] of Object.entries(FILES)) expect(await mods[read](path, 'utf8')).toBe(text);
        mods.disable('a');
      }
    },
  );

  test('one that does not fit beside the others is left out until there is room', async () => {
    const files = {
      'a.7z': ARCHIVERS['7z']({ a: 'a'.repeat(60) }),
      'b.7z': ARCHIVERS['7z']({ b: 'b'.repeat(60) }),
    };
    const { mods, warnings } = await modsIn(files, { plugins, limits: { heldSize: 119 } });
    expect(reasonsIn(mods)).toEqual({ 'b.7z': 'unreadable' });
    expect(mods.mods[1].error.code).toBe('ERR_VFS_LIMIT');
    expect(warnings).toEqual([expect.stringContaining('raise limits.heldSize')]);
    mods.disable('a');
    expect(mods.readFileSync('b', 'utf8')).toBe('b'.repeat(60));
    expect(loadedIn((await modsIn(files, { plugins, limits: { heldSize: 120 } })).mods)).toHaveLength(2);
  });

  test('those that have a copy in the cache take no room', async () => {
    const options = { plugins: [libarchive({ cache: tempFolder() })], limits: { heldSize: 0 } };
    expect(loadedIn((await modsIn({ 'a.7z': ARCHIVERS['7z'](FILES) }, options)).mods)).toEqual(['a.7z']);
  });

  test('a disabled one that is cut short meanwhile fails when it is read', async () => {
    const { folder, mods } = await modsIn(
      { 'a.7z': ARCHIVERS['7z'](FILES), 'load-order.txt': '-a' },
      { plugins },
    );
    truncateSync(join(folder, 'a.7z'), 40);
    expect((await failureOf(() => mods.mods[0].files.readFile('a.txt'))).code).toBe('ERR_VFS_CHANGED');
  });
});
