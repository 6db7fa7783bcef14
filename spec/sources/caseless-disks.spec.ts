// Under Wine, and on Linux disks that ignore case, a path comes back in the spelling that it was asked in, and a rename
// to another spelling of the same name does nothing.
import { DeflateFilter, FilteredSource, HardDiskSource } from '../../index.js';
import { checkSource } from '../../testing/index.js';
import { mendedMemfs } from '../support/sources.js';

const WITH_ONE_PATH = [
  'lstatSync',
  'statSync',
  'readdirSync',
  'openSync',
  'open',
  'mkdir',
  'unlink',
  'rmdir',
  'rm',
];

function caselessDisk() {
  const real = mendedMemfs({});
  const stored = (path) =>
    path.split('/').reduce((folder, name) => {
      const isFolder = real.existsSync(`${folder}/`) && real.statSync(`${folder}/`).isDirectory();
      const names = isFolder ? real.readdirSync(`${folder}/`) : [];
      return `${folder}/${names.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name}`;
    });
  const fs = {
    ...real,
    link: undefined,
    realpathSync: (path) => (real.statSync(stored(path)), path),
    rename: (from, to, done) =>
      stored(from) === stored(to) ? done() : real.rename(stored(from), stored(to), done),
  };
  for (const name of WITH_ONE_PATH) fs[name] = (path, ...rest) => real[name](stored(path), ...rest);
  return fs;
}

/** Overriding it takes `renameFound` away, so that a rename is a copy and a removal. */
class Plain extends HardDiskSource {
  createFile(path) {
    return super.createFile(path);
  }
}

const folder = (Source = HardDiskSource) => new Source('/game', { writable: true, fs: caselessDisk() });

describe.each([
  ['a folder', () => folder()],
  ['a filtered folder', () => new FilteredSource(folder(), [new DeflateFilter()])],
])('%s that ignores case', (_, make) => {
  test.each(['Slot', 'SLOT'])(
    'changes the case of a file and of a folder that are asked for as %s',
    async (asked) => {
      const source = make();
      await source.writeFile('Slot/Slot', 'save');
      await source.rename(`Slot/${asked}`, 'Slot/slot');
      await source.rename(asked, 'slot');
      expect([source.getFiles('', { recurse: true }), source.readFileSync('slot/slot', 'utf8')]).toEqual([
        ['slot/slot'],
        'save',
      ]);
    },
  );
});

test('a source without renameFound does not lose a file to another spelling of itself', async () => {
  const source = folder(Plain);
  await source.writeFile('Slot', 'save');
  await expect(source.rename('SLOT', 'slot')).rejects.toMatchObject({ code: 'ERR_VFS_UNSUPPORTED' });
  expect(source.readFileSync('Slot', 'utf8')).toBe('save');
});

test('such a folder passes checkSource', () => expect(checkSource(folder())).resolves.toBeUndefined());
