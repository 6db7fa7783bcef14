// Sources that importers convert, as part of the work.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { openStorage } from '../../index.js';
import { PROJECT_ROOT, describeInBrowser } from '../support/browser.js';
import { ROBOT, qubicleOf } from '../support/qubicle.js';
import { tempFolder } from '../support/trees.js';
import { lend } from '../support/vite.js';
import { BIN, PLAIN, launch, namesIn, startPackager, usePackagerPage } from './running-packager.js';

const MODEL = qubicleOf(ROBOT.slice(1));
const madeOf = (stem) => [`${stem}.palette.json`, `${stem}.voxels`];
const sourcesIn = ({ result }) => result.listing.imports.flatMap(({ from }) => from.map(({ path }) => path));
const square = (background) =>
  sharp({ create: { width: 64, height: 64, channels: 4, background } })
    .png({ compressionLevel: 0 })
    .toBuffer();
const sprites = async () => ({
  'game/units/a.png': await square('#f00'),
  'game/units/b.png': await square('#0f0'),
  'game/units/c.png': await square('#00f'),
  'game/sky.png': await square('#0ff'),
});

async function withRule(rule, files = {}) {
  const root = tempFolder({ 'game/art/robot.qb': MODEL, 'game/a.txt': 'a', ...files });
  const packager = await startPackager(root, 'game');
  const view = await packager.call('configure', { imports: [{ type: 'qubicle', ...rule }] });
  return { ...packager, root, view };
}

describe('a source', () => {
  test('is converted as it is added, and replaces another only after a question', async () => {
    const { call, root } = await withRule({}, { 'more/cat.qb': MODEL });
    const adding = { paths: [join(root, 'more/cat.qb')], into: '' };
    const added = await call('add', adding);
    expect(namesIn(added)).toEqual(['a.txt', ...madeOf('art/robot'), ...madeOf('cat')]);
    expect(added.result.work).toMatchObject({ undo: 'Added “cat.qb”', leftOut: 0 });
    expect((await call('add', adding)).failure.code).toBe('REPLACES');
    expect((await call('rename', { path: 'a.txt', name: 'CAT.qb' })).failure.code).toBe('EEXIST');
  });

  test.each([
    ['art/**', 'models [1]', 'models [[]1]/**'],
    ['art', 'models', 'models/'],
    ['/Art/*.qb', 'models', 'models/*.qb'],
  ])('keeps its rule for %s when its folder becomes %s', async (pattern, name, followed) => {
    const { call } = await withRule({ pattern });
    const renamed = await call('rename', { path: 'art', name });
    expect(namesIn(renamed)).toEqual(['a.txt', ...madeOf(`${name}/robot`)]);
    expect(renamed.result.work.imports[0].pattern).toEqual([followed]);
    expect(namesIn(await call('rename', { path: name, name: 'b' }))).toEqual(['a.txt', ...madeOf('b/robot')]);
  });

  test('stays excluded, and what it makes keeps its filters, when the folder is renamed', async () => {
    const { call } = await withRule({}, { 'game/art/drafts/cat.qb': MODEL });
    await call('configure', { exclude: ['art/drafts'], rules: [{ pattern: 'art/*.voxels', filters: [] }] });
    const renamed = await call('rename', { path: 'art', name: 'models' });
    expect(namesIn(renamed)).toEqual(['a.txt', ...madeOf('models/robot')]);
    expect(renamed.result.work.rules[0].pattern).toEqual(['models/*.voxels']);
  });

  test('leaves its rule only after a question', async () => {
    const { call } = await withRule({ pattern: 'art/**' });
    const moving = { paths: ['art/robot.qb'], into: '' };
    expect((await call('move', moving)).failure).toMatchObject({
      code: 'UNIMPORTS',
      message: expect.stringContaining('no longer take “robot.qb”'),
    });
    expect(namesIn(await call('move', { ...moving, unimport: true }))).toEqual(['a.txt', 'robot.qb']);
  });

  test('shows in its folder, whose deletion tells what else goes', async () => {
    const { call, view, url } = await withRule({ options: { folder: ' /models ', grid: ' {file} ' } });
    expect(view.result.listing.imports).toEqual([
      {
        rule: 0,
        from: [{ path: 'art/robot.qb', size: MODEL.length }],
        made: madeOf('models/robot').reverse(),
      },
    ]);
    expect(Buffer.from(await (await fetch(`${url}file?path=art/robot.qb`)).arrayBuffer())).toEqual(MODEL);
    const deleted = await call('remove', { paths: ['art'] });
    expect(namesIn(deleted)).toEqual(['a.txt']);
    expect(deleted.result.work.undo).toBe('Deleted “art”, and 2 imported files');
  });

  test('cannot be joined by a file that it makes', async () => {
    const more = {
      'more/robot.voxels': 'mine',
      'more/art/robot.voxels': 'mine',
      'game/robot.voxels': 'mine',
    };
    const { call, root } = await withRule({}, more);
    const refusals = [
      await call('add', { paths: [join(root, 'more/robot.voxels')], into: 'art', replace: true }),
      await call('add', { paths: [join(root, 'more/art')], into: '', replace: true }),
      await call('move', { paths: ['art/robot.qb'], into: '', replace: true }),
    ];
    expect(refusals.map(({ failure }) => failure.message)).toEqual([
      expect.stringContaining('“robot.voxels” is made from “robot.qb”'),
      expect.stringMatching(/would break an import.*art\/robot.voxels/),
      expect.stringMatching(/would break an import.*"robot.voxels/),
    ]);
    expect((await call('view')).result.work.importFailures).toEqual([]);
  });

  test('that passes a limit stops the build', async () => {
    const huge = qubicleOf([{ name: 'All', size: [4000, 4000, 0], voxels: [] }]);
    huge.writeUInt32LE(4000, 36);
    const { call, view, root } = await withRule({}, { 'game/huge.qb': huge });
    expect(view.result.work).toMatchObject({
      missing: [],
      importFailures: [expect.stringContaining('huge.qb')],
    });
    const { failure } = await call('build', { ...PLAIN, output: join(root, 'a.jpak'), replace: true });
    expect(failure.message).toMatch(/^Nothing was built/);
  });
});

describe('art', () => {
  test('a page goes with all its sprites, a sprite alone, and `pack` builds the project', async () => {
    const root = tempFolder(await sprites());
    const { call } = await startPackager(root, 'game');
    expect((await call('importerNeeds')).result).toEqual({});
    const view = await call('configure', {
      imports: [{ type: 'atlas', pattern: 'units' }, { type: 'webp' }],
    });
    const page = view.result.listing.imports[0].made;
    expect((await call('remove', { paths: [page[0]] })).failure.message).toContain('is made from 3 files');
    const deleted = await call('remove', { paths: ['units/_atlas'] });
    expect(namesIn(deleted)).toEqual(['sky.png']);
    expect(deleted.result.work.undo).toBe('Deleted “_atlas”, with 3 sources');
    await call('undo');
    await call('remove', { paths: ['units/b.png'] });
    const renamed = await call('rename', { path: 'sky.png', name: 'day.png' });
    expect(sourcesIn(renamed)).toEqual(['units/a.png', 'units/c.png', 'day.png']);

    await call('saveProject', { path: 'game.json' });
    const env = { ...process.env, JADE_VFS_CACHE: tempFolder() };
    execFileSync(process.execPath, [BIN, 'pack', 'game.json', '-o', 'a.jpak'], {
      cwd: root,
      env,
      stdio: 'pipe',
    });
    const archive = await openStorage(readFileSync(join(root, 'a.jpak')));
    expect(archive.getFiles('', { recurse: true }).sort()).toEqual(namesIn(renamed));
  });
});

describeInBrowser('the page', () => {
  const open = usePackagerPage();

  test('imports the one file whose button is pressed, and shows it with what it makes', async () => {
    const root = tempFolder({ 'art/a, b.qb': MODEL, 'art/robot.qb': MODEL });
    const { page, user } = await open(root, 'art');
    await user.row('a, b.qb').click();
    await user.press('Import Qubicle voxel models…');
    await page.getByLabel('Grid names').fill('hero');
    await user.press('Apply');
    await user.expectNames(['a, b.palette.json', 'a, b.qb', 'hero.voxels', 'robot.qb']);
    expect(await user.row('a, b.qb').innerText()).toContain('source');
    await user.press('hero.voxels');
    await page.getByRole('list', { name: 'Made from' }).getByRole('button', { name: 'a, b.qb' }).click();

    await page.getByRole('grid').press('F2');
    await user.answer('Rename', 'old.bak');
    await user.dialog('Stop importing?').getByRole('button', { name: 'Go on' }).click();
    await user.expectNames(['old.bak', 'robot.qb']);
  });

  test('does not say that a file which fails would be packed', async () => {
    const { page, user } = await open(tempFolder({ 'art/bad.qb': 'no model' }), 'art');
    await user.tab('Import');
    const offer = page.getByRole('listitem', { name: 'Qubicle voxel models' });
    expect(await offer.innerText()).toContain('1 such file is not converted');
    await offer.getByRole('button').click();
    await user.press('Apply');
    await page.getByText('Fails on 1 file, so nothing can be built.').waitFor();
    expect(await offer.innerText()).not.toContain('such file');
  });

  test('says what to install for the art importers', async () => {
    const root = tempFolder({ 'art/a.txt': 'a' });
    const copy = join(root, 'node_modules/jade-vfs');
    for (const name of ['package.json', 'dist'])
      cpSync(join(PROJECT_ROOT, name), join(copy, name), { recursive: true });
    const { dependencies } = JSON.parse(readFileSync(join(copy, 'package.json'), 'utf8'));
    lend(root, [...Object.keys(dependencies), 'sharp']);
    const { url } = await launch(
      root,
      ['--no-open', 'art'],
      { NODE_PATH: '' },
      join(copy, 'dist/esm/cli/bin.js'),
    );
    const { page, user } = await open(root);
    await page.goto(url);
    await user.tab('Import');
    const offer = (name) => page.getByRole('listitem', { name });
    await offer('Sprites as atlases')
      .getByText(/potpack is not installed. Run "npm install/)
      .waitFor();
    expect(await offer('Sprites as atlases').getByRole('button').isEnabled()).toBe(false);
    expect(await offer('PNG as WebP').getByRole('button').isEnabled()).toBe(true);
  });
});
