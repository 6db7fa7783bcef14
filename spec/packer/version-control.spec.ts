import { MemorySource, diff, pack } from '../../index.js';
import { collector, packed, tempFolder } from '../support/trees.js';

test.each(['.git', '.svn', '.hg', 'CVS'])(
  '%s is packed, with one warning that says how to exclude it',
  async (name) => {
    const folder = tempFolder({ [`${name}/a`]: '', [`sub/${name}/b`]: '', 'hero.png': 'x' });
    expect(await pack(folder, collector())).toMatchObject({
      files: 3,
      warnings: [{ path: name, message: expect.stringContaining(`--exclude ${name}`) }],
    });
    expect(await pack(folder, collector(), { exclude: name })).toMatchObject({ files: 1, warnings: [] });
  },
);

test("a submodule's .git file gives the warning, and similar names do not", async () => {
  const source = new MemorySource({ 'art/.git': 'gitdir: ..', '.gitignore': '', 'cvs/a.csv': '' });
  expect((await pack(source, collector())).warnings.map(({ path }) => path)).toEqual(['art/.git']);
});

test('a patch warns when it adds such a folder, and not when it deletes one', async () => {
  const [clean, versioned] = [{ a: '' }, { a: '', '.git/HEAD': '' }].map((files) => new MemorySource(files));
  expect((await diff(await packed(clean), versioned, collector())).warnings).toMatchObject([
    { path: '.git' },
  ]);
  expect((await diff(await packed(versioned), clean, collector())).warnings).toEqual([]);
});
