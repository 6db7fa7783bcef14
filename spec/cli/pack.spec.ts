import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AesFilter, FilteredSource, HardDiskSource, MemorySource, openStorage, pack } from '../../index.js';
import { KEY, contentsOf, tempFolder, writeTree } from '../support/trees.js';
import { run, succeed } from './command-line.js';

const ASSETS = {
  'assets/a.txt': 'alpha '.repeat(500),
  'assets/music/b.ogg': 'beta',
  'assets/art/c.psd': 'gamma',
};

async function inspect(path, secret?) {
  const archive = await openStorage(path, { secret });
  const files = contentsOf(archive);
  const filters = {};
  for (const file of Object.keys(files)) filters[file] = (await archive.details(file)).filters;
  await archive.close();
  return { files, filters, encrypted: archive.info.encrypted };
}

test('pack writes an archive and sums it up, with no progress bar in a pipe', async () => {
  const folder = tempFolder(ASSETS);
  const { stdout } = await succeed(folder, 'pack assets -o out/base.jpak');
  expect(stdout).toMatch(
    /^Wrote out\/base.jpak in .* s: 3 files, 3.0 kB stored in \d+ B \(\d+%\), not encrypted.\n$/,
  );
  const { files } = await inspect(join(folder, 'out/base.jpak'));
  expect(files).toEqual({ 'a.txt': ASSETS['assets/a.txt'], 'music/b.ogg': 'beta', 'art/c.psd': 'gamma' });
});

test('filters, rules and exclusions give the bytes that the library gives', async () => {
  const folder = tempFolder(ASSETS);
  const flags = '--filter deflate:level=1 --rule *.ogg=none --exclude *.psd --json';
  const { json } = await succeed(folder, `pack assets -o cli.jpak ${flags}`);
  const result = await pack(join(folder, 'assets'), join(folder, 'code.jpak'), {
    filters: [{ type: 'deflate', level: 1 }],
    rules: [{ pattern: '*.ogg', filters: [] }],
    exclude: ['*.psd'],
  });
  expect(json).toEqual({ output: 'cli.jpak', encrypted: false, ...result });
  expect(readFileSync(join(folder, 'cli.jpak'))).toEqual(readFileSync(join(folder, 'code.jpak')));
});

test('--update keeps the files that have not changed, and needs --encrypt for an encrypted archive', async () => {
  const folder = tempFolder(ASSETS);
  const env = { JADE_VFS_SECRET: KEY };
  await pack(join(folder, 'assets'), join(folder, 'base.jpak'), { secret: KEY });
  writeTree(folder, { 'assets/music/b.ogg': 'remixed' });
  const refused = await run(folder, 'pack assets -o base.jpak --update', env);
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining('(--encrypt)')]);
  expect((await succeed(folder, 'pack assets -o base.jpak --update --encrypt', env)).stdout).toContain(
    'Kept 2 files',
  );
  expect((await inspect(join(folder, 'base.jpak'), KEY)).files['music/b.ogg']).toBe('remixed');
});

test('--order lays files out by the time of their first read, and names those never read', async () => {
  const read = (path, ts) => ({ ph: 'X', ts, args: { path } });
  const traceEvents = [
    { ph: 'M', args: { name: 'game' } },
    read('a', 100),
    read('C', 20),
    read('c', 300),
    read('gone', 1),
  ];
  const folder = tempFolder({
    'in/a': '<A>',
    'in/b': '<B>',
    'in/c': '<C>',
    'trace.json': `\ufeff${JSON.stringify({ traceEvents })}`,
    'other.json': '{ "name": "not a trace" }',
  });
  const { stdout } = await succeed(folder, 'pack in -o out.jpak --order trace.json');
  expect(stdout).toContain('Never read in the trace, and laid out last: 1 file.\n  b\n');
  expect(readFileSync(join(folder, 'out.jpak'), 'latin1').match(/<[ABC]>/g)).toEqual(['<C>', '<A>', '<B>']);
  expect((await run(folder, 'pack in -o out.jpak --order other.json')).stderr).toContain(
    'it records no reads',
  );
});

test('a project gives inputs, output and options, and flags go over them', async () => {
  const project = {
    version: 1,
    inputs: ['../assets'],
    output: 'game.jpak',
    encrypt: true,
    exclude: ['*.psd'],
    filters: [],
  };
  const folder = tempFolder({ ...ASSETS, 'build/project.json': JSON.stringify(project) });
  const env = { JADE_VFS_SECRET: KEY };
  expect((await run(folder, 'pack build/project.json')).stderr).toContain('Encrypting needs a secret');
  await succeed(folder, 'pack build/project.json', env);
  expect((await inspect(join(folder, 'build/game.jpak'), KEY)).filters).toEqual({
    'a.txt': ['aes'],
    'music/b.ogg': ['aes'],
  });
  await succeed(folder, 'pack build/project.json -o other.jpak --filter deflate --exclude *.ogg', env);
  expect((await inspect(join(folder, 'other.jpak'), KEY)).filters).toEqual({ 'a.txt': ['deflate', 'aes'] });
});

test.each(['locked.jpak', 'game.xml', 'project.json'])(
  '%s, which is encrypted, is written out plain only with --force',
  async (input) => {
    const folder = tempFolder({
      'game.xml': '<VFS><FilesSource Type="Storage" Path="locked.jpak" Secret="GAME_KEY"/></VFS>',
      'project.json': '{ "version": 1, "inputs": ["locked.jpak"] }',
    });
    await pack(new MemorySource({ a: 'a' }), join(folder, 'locked.jpak'), { secret: KEY });
    const env = { JADE_VFS_SECRET: KEY };
    const { status, stderr } = await run(folder, `pack ${input} -o out.jpak`, env);
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/"locked.jpak" is encrypted, but.*--encrypt/),
    ]);
    await succeed(folder, `pack ${input} -o out.jpak --force`, env);
    expect(await inspect(join(folder, 'out.jpak'))).toMatchObject({ encrypted: false, files: { a: 'a' } });
  },
);

test.each(['game.xml', 'project.json'])(
  'encrypted files in a folder of %s are not written out plain',
  async (input) => {
    const folder = tempFolder({
      'game.xml':
        '<VFS><FilesSource Type="HardDisk" Path="saves"><Filter Type="AES" Secret="SAVE_KEY"/></FilesSource></VFS>',
      'project.json': '{ "version": 1, "inputs": ["game.xml"] }',
    });
    const saves = new HardDiskSource(join(folder, 'saves'), { writable: true });
    await new FilteredSource(saves, [new AesFilter(KEY)]).writeFile('1.json', '{}');
    const { status, stderr } = await run(folder, `pack ${input} -o out.jpak`, { SAVE_KEY: KEY });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: "saves" is encrypted, but/)]);
    expect((await succeed(folder, 'info game.xml', { SAVE_KEY: KEY })).stdout).toContain(
      'saves  folder, through aes, encrypted',
    );
  },
);

test('encrypted saves that are left out do not hold up a plain archive', async () => {
  const folder = tempFolder({
    'assets/a': 'a',
    'game.xml': `<VFS>
      <FilesSource Type="HardDisk" Path="saves" Writable="true"><Filter Type="AES" Secret="SAVE_KEY"/></FilesSource>
      <FilesSource Type="HardDisk" Path="assets"/>
    </VFS>`,
  });
  await succeed(folder, 'pack game.xml -o out.jpak', { SAVE_KEY: KEY });
  const { stderr } = await run(folder, 'pack game.xml -o saves.jpak --layer saves', { SAVE_KEY: KEY });
  expect(stderr).toMatch(/^error: "saves" is encrypted, but/);
});

test.each(['pack game.xml -o ./game.xml', 'pack assets -o key --secret-file key --encrypt'])(
  '"%s" is refused, since it would replace an input',
  async (line) => {
    const files = { 'game.xml': '<VFS><FilesSource Type="HardDisk" Path="assets"/></VFS>', key: KEY };
    const folder = tempFolder({ ...ASSETS, ...files });
    expect(await run(folder, line)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('would be lost'),
    });
    for (const name in files) expect(readFileSync(join(folder, name), 'utf8')).toBe(files[name]);
  },
);
