import { execFileSync } from 'node:child_process';
import { Vfs } from '../index.js';
import { projectWith } from './support/guides.js';

/** Where `require` can load ES modules, only this flag reaches the CommonJS build. */
const FLAGS = ['--no-experimental-require-module'].filter((flag) =>
  process.allowedNodeEnvironmentFlags.has(flag),
);

const gameOf = (host, guest) => `
  import { createRequire } from 'node:module';
  const builds = { import: await import('jade-vfs'), require: createRequire(import.meta.url)('jade-vfs') };
  const [host, guest] = [builds.${host}, builds.${guest}];

  await host.pack(new guest.MemorySource({ a: 'one', b: 'base' }), 'base.jpak');
  await host.diff('base.jpak', new guest.MemorySource({ a: 'two', b: 'base' }), 'patch.jpak');
  await host.pack(new host.MemorySource({ c: 'other' }), 'other.jpak');

  const vfs = new host.Vfs();
  const saves = vfs.mount(new guest.MemorySource(), { at: 'saves' });
  vfs.mount(await guest.openStorage('patch.jpak'));
  vfs.mount(await host.openStorage('base.jpak', { name: 'Base' }));
  const change = new Promise((resolve) => vfs.watch('saves', resolve));
  await vfs.writeFile('saves/slot', 'saved');
  const seen = {
    areTwo: host.Vfs !== guest.Vfs,
    texts: [vfs.readFileSync('a', 'utf8'), vfs.readFileSync('b', 'utf8'), saves.readFileSync('slot', 'utf8')],
    changed: (await change).path,
    isVfsError: await saves.readFile('none').catch((error) => error instanceof host.VfsError),
  };
  await vfs.replace('Base', await host.openStorage('other.jpak')).close();
  seen.overWrongBase = await vfs.readFile('a', 'utf8').catch(({ code }) => code);
  await vfs.close();
  console.log(JSON.stringify(seen));`;

test.each([
  ['import', 'require'],
  ['require', 'import'],
])('a Vfs from %s packs, layers, writes to and watches sources from %s', (host, guest) => {
  const cwd = projectWith({ 'game.mjs': gameOf(host, guest) });
  const printed = execFileSync(process.execPath, [...FLAGS, 'game.mjs'], { cwd, encoding: 'utf8' });
  expect(JSON.parse(printed)).toEqual({
    areTwo: true,
    texts: ['two', 'base', 'saved'],
    changed: 'saves/slot',
    isVfsError: true,
    overWrongBase: 'ERR_VFS_CHANGED',
  });
});

test("a source that is not built on this package's FileSource is refused, with the step for its author", () => {
  const stranger = { lookUp() {}, listFolder: () => [], openFound() {} };
  expect(() => new Vfs().mount(stranger)).toThrow(
    expect.objectContaining({ code: 'EINVAL', message: expect.stringContaining('peer dependency') }),
  );
});
