import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, Vfs, openStorage, pack } from '../../index.js';
import { describeInBrowser, useBrowser } from '../support/browser.js';
import { contentsOf, expectBytes, noise, readTree, tempFolder } from '../support/trees.js';
import { plugins, writePluginFile } from './mask-plugin.js';
import { BIN, startPackager, userOf } from './running-packager.js';

const PIXEL = Buffer.from('R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==', 'base64');

/** One second of 8-bit sound. */
function wave() {
  const header = Buffer.from('RIFF....WAVEfmt ....................data....');
  [
    [4, 8036],
    [16, 16],
    [20, 0x10001],
    [24, 8000],
    [28, 8000],
    [32, 0x80001],
    [40, 8000],
  ].forEach(([at, value]) => header.writeUInt32LE(value, at));
  return Buffer.concat([header, Buffer.alloc(8000, 128)]);
}

describeInBrowser('the Storage Packager', () => {
  const browser = useBrowser();

  async function visit(root, ...parameters) {
    const plugin = writePluginFile();
    const packager = await startPackager(root, '--plugin', plugin, ...parameters);
    const page = await browser.newPage(packager.url);
    return { packager, page, plugin, user: userOf(page) };
  }

  test('a folder is edited, built encrypted, reopened, previewed, extracted and patched', async () => {
    const root = tempFolder({
      'assets/hero.gif': PIXEL,
      'assets/notes.txt': 'Grüße',
      'assets/old.txt': 'old',
      'assets/sounds/hit.wav': wave(),
      'assets/level.bin': new Uint8Array([0, 1, 0xab, 65]),
      'extra/credits.txt': 'thanks',
    });
    const { packager, page, user } = await visit(root);
    await page.getByRole('button', { name: /^Open/ }).click();
    await page.getByRole('option', { name: 'assets' }).click();
    await user.press('Open');
    await user.expectNames(['sounds', 'hero.gif', 'level.bin', 'notes.txt', 'old.txt']);

    await user.row('old.txt').click({ button: 'right' });
    await user.dialog('Selection').getByRole('button', { name: 'Delete' }).click();
    await user.press('New folder');
    await user.answer('New folder', 'text');
    await user.row('notes.txt').dragTo(user.row('text'));
    await user.expectNames(['sounds', 'text', 'hero.gif', 'level.bin']);
    await user.press('Add');
    await page.getByRole('option', { name: 'extra' }).dblclick();
    await page.getByRole('option', { name: 'credits.txt' }).dblclick();
    await user.row('credits.txt').waitFor();

    await user.row('sounds').click();
    await user.press('Set filters');
    await user.press('Add Masking');
    await page.getByLabel('Mask value').fill('42');
    await page.getByLabel('Style').selectOption('odd');
    await user.press('Apply');
    await user.tab('Filters');
    await user.press('Add a rule');
    await page.getByLabel('Files that match').fill('*.{gif,png}');
    await user.press('Remove Deflate compression');
    await user.press('Apply');

    await user.press('Build…');
    await page.getByLabel('Encrypt names and contents').check();
    await page.getByLabel('Password or key').fill('open sesame');
    await page.getByLabel('Repeat it').fill('open sesami');
    await user.press('Build');
    await page.getByText('The two passwords differ').waitFor();
    await page.getByLabel('Repeat it').fill('open sesame');
    await user.press('Build');
    await user.dialog('Archive built').waitFor();

    const options = { secret: 'open sesame', plugins };
    const base = await openStorage(join(root, 'assets.jpak'), options);
    const paths = ['credits.txt', 'hero.gif', 'level.bin', 'sounds/hit.wav', 'text/notes.txt'];
    expect(base.info.encrypted).toBe(true);
    expect(base.getFiles('', { recurse: true })).toEqual(paths);
    expectBytes(await base.readFile('sounds/hit.wav'), wave());
    expect((await base.details('hero.gif')).filters).toEqual(['aes']);
    expect((await base.details('sounds/hit.wav')).chain.slice(0, 2)).toEqual([
      { type: 'mask', value: 42, style: 'odd', slow: false },
      { type: 'deflate', level: 5 },
    ]);
    expect(readTree(join(root, 'assets'))['old.txt']).toBe('old');

    await user.press('Open it');
    await user.press('Discard');
    await user.answer('Password needed', 'wrong');
    await page.getByText('That does not open').waitFor();
    await user.answer('Password needed', 'open sesame');
    await user.row('hero.gif').click();
    await page.getByText('1 × 1').waitFor();
    await user.row('level.bin').click();
    await page.getByText('00 01 ab 41').waitFor();
    await page.getByLabel('Search all files').fill('*.wav');
    await user.row('hit.wav').getByText('mask (value 42, style odd) → deflate').click();
    await page.waitForFunction(() => document.querySelector('audio')?.duration === 1);
    await page.getByLabel('Search all files').fill('NOTES');
    await user.row('notes.txt').click();
    await page.getByText('Grüße').waitFor();

    await user.press('Extract');
    await user.answer('Extract the selection', 'one');
    await user.finish('Extracted');
    expect(readTree(join(root, 'one'))).toEqual({ 'notes.txt': 'Grüße' });
    rmSync(join(root, 'one/notes.txt'));
    writeFileSync(join(root, 'one/hero.gif'), 'earlier');
    await user.press('Extract all');
    await user.answer('Extract everything', 'one');
    await user.press('Replace');
    await user.finish('Extracted');
    expect(Object.keys(readTree(join(root, 'one'))).sort()).toEqual(paths);

    await user.press('Rename');
    await user.answer('Rename', 'story.txt');
    await user.tab('Compare');
    await user.press('Use the saved archive');
    await page.getByText('added text/story.txt').waitFor();
    await page.getByText('deleted text/notes.txt').waitFor();
    await user.press('Build the patch…');
    await user.press('Build');
    await user.finish('Patch built');
    const game = new Vfs();
    const patch = game.mount(await openStorage(join(root, 'assets-patch.jpak'), options));
    game.mount(base);
    expect([patch.info.encrypted, patch.info.baseId]).toEqual([true, base.info.contentId]);
    expect(contentsOf(game, 'text')).toEqual({ 'text/story.txt': 'Grüße' });
    await game.close();

    await user.press('Save archive…');
    await user.press('Save');
    expect(await user.finish('Archive built')).toContain('Reused 5 unchanged files');
    await user.press('Verify');
    await user.finish('No problems found');
    const saved = await openStorage(join(root, 'assets.jpak'), options);
    expect(saved.info.contentId).toBe(patch.info.contentId);
    await saved.close();
    expect(await packager.stop()).not.toContain('sesame');
  });

  test('a saved project, dropped files and all, builds the same archive after it has been moved', async () => {
    const root = tempFolder({
      'game/art/a{1,2}.txt': 'a'.repeat(999),
      'game/art/a1.txt': 'b'.repeat(999),
      'game/art/x.psd': 'x',
      'desk/maps/m.txt': 'map',
      'desk/maps/none/': '',
    });
    const { packager, page, plugin, user } = await visit(join(root, 'game'), 'art');
    await user.row('a{1,2}.txt').click();
    await user.press('Set filters');
    await user.press('Add Masking');
    await user.press('Apply');
    await user.row('a{1,2}.txt').getByText('mask').waitFor();
    const devTools = await page.context().newCDPSession(page);
    const data = { items: [], files: [join(root, 'desk/maps')], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'])
      await devTools.send('Input.dispatchDragEvent', { type, x: 600, y: 600, data });
    await user.row('maps').waitFor();
    await user.press('Move');
    await user.dialog('Move').getByRole('treeitem', { name: 'maps' }).click();
    await user.press('Move');
    await user.expectNames(['maps', 'a1.txt', 'x.psd']);
    await user.tab('Filters');
    await page.getByLabel('Names to leave out').fill('*.psd');
    await user.press('Leave out');
    await user.press('Build…');
    await user.press('Build');
    await user.finish('Archive built');
    await user.press('Save project');
    await user.answer('Save project', 'game');
    await page.getByText('Saved game.json').waitFor();
    await packager.stop();

    renameSync(join(root, 'game'), join(root, 'moved'));
    const [project, output] = ['game.json', 'art.jpak'].map((name) => join(root, 'moved', name));
    const built = readFileSync(output);
    writeFileSync(output, '');
    execFileSync(process.execPath, [BIN, 'pack', project, '--plugin', plugin], { stdio: 'pipe' });
    expectBytes(readFileSync(output), built);
    const archive = await openStorage(built, { plugins });
    expect(archive.getFiles('', { recurse: true })).toEqual(['a1.txt', 'maps/a{1,2}.txt', 'maps/m.txt']);
    expect(archive.stat('maps/none').type).toBe('directory');
    expect((await archive.details('maps/a{1,2}.txt')).filters).toEqual(['mask', 'deflate']);
    expect((await archive.details('a1.txt')).filters).toEqual(['deflate']);
  });

  test('the keyboard edits and undoes, and unsaved work is guarded', async () => {
    const { page, user } = await visit(tempFolder({ 'a/2.txt': '', 'a/10.txt': '', 'a/sub/x.txt': '' }), 'a');
    const type = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key).then(user.settled);
    };
    await user.expectNames(['sub', '2.txt', '10.txt']);
    await page.getByRole('grid').focus();
    await type('ArrowDown', 'Enter');
    await user.expectNames(['x.txt']);
    await type('Backspace', 'ArrowDown', 'F2');
    await user.dialog('Rename').waitFor();
    await type('1', '0', 'Enter');
    await page.getByText('“10.txt” is in this folder already').waitFor();
    await user.answer('Rename', '3.txt');
    await user.expectNames(['sub', '3.txt', '10.txt']);
    await type('Shift+ArrowDown', 'Delete');
    await user.expectNames(['sub']);
    await type('Control+z', 'Control+z');
    await user.expectNames(['sub', '2.txt', '10.txt']);
    expect(await page.getByText('Unsaved').count()).toBe(0);
    await type('Control+y');
    await page.getByText('Unsaved').waitFor();

    await user.press('New');
    await user.dialog('Save your changes?').getByRole('button', { name: 'Cancel' }).click();
    await page.reload();
    await user.expectNames(['sub', '3.txt', '10.txt']);
    await user.press('New');
    await user.press('Discard');
    await page.getByText('There are no files yet').waitFor();
  });

  test('a name that ends with .zip builds a ZIP', async () => {
    const root = tempFolder({ 'a/x.txt': 'x' });
    const { user } = await visit(root, 'a');
    await user.press('Build…');
    await user.answer('Build the archive', 'mod.ZIP');
    await user.finish('Archive built');
    expect((await openStorage(readFileSync(join(root, 'mod.ZIP')))).info.format).toBe('zip');
  });

  test('a cancelled build leaves the old archive, and nothing else', async () => {
    const filters = [{ type: 'mask', slow: true }];
    const project = JSON.stringify({ version: 1, inputs: ['a'], output: 'a.jpak', filters });
    const root = tempFolder({ 'a/big.bin': noise(40e6), 'a.json': project });
    await pack(new MemorySource({ old: 'old' }), join(root, 'a.jpak'));
    const old = readFileSync(join(root, 'a.jpak'));
    const { page, user } = await visit(root, 'a.json');
    await user.press('Build…');
    await user.press('Build');
    await user.dialog('Building').getByText('big.bin').waitFor();
    await user.dialog('Building').getByRole('button', { name: 'Cancel' }).click();
    await page.getByText('Building was cancelled').waitFor();
    expectBytes(readFileSync(join(root, 'a.jpak')), old);
    expect(readdirSync(root).sort()).toEqual(['a', 'a.jpak', 'a.json']);
  });

  test('the treemap is to scale, and duplicates and case twins are pointed out', async () => {
    const root = tempFolder();
    const files = {
      'big.bin': noise(6000),
      'Hero.png': noise(1000, 2),
      'hero.png': noise(1000, 3),
      'ui/copy.png': noise(1000, 2),
    };
    await pack(new MemorySource(files), join(root, 'a.jpak'));
    const { page, user } = await visit(root, 'a.jpak');
    await user.tab('Space');
    const areaOf = async (name) => {
      const { width, height } = await page.getByRole('button', { name, exact: true }).boundingBox();
      return width * height;
    };
    expect((await areaOf('big.bin, 6.0 kB')) / (await areaOf('hero.png, 1.0 kB'))).toBeCloseTo(6, 1);
    const listed = (name) => page.getByRole('list', { name }).getByRole('button');
    await listed('Duplicates').first().waitFor();
    expect(await listed('Duplicates').allTextContents()).toEqual(['Hero.png', 'copy.pngui']);
    expect(await listed('only in case').allTextContents()).toEqual(['Hero.png', 'hero.png']);
    await listed('only in case').last().click();
    await user.press('Rename');
    await user.answer('Rename', 'villain.png');
    await user.expectNames(['ui', 'big.bin', 'Hero.png', 'villain.png']);
  });

  test('a configuration shows its layers, their defined paths and who wins', async () => {
    const xml = `<VFS>
      <FilesSource Type="HardDisk" Name="Mod" Path="mod"/>
      <FilesSource Type="HardDisk" Name="Base" Path="base"><DefinedPath Name="Art" Path="gfx"/></FilesSource>
    </VFS>`;
    const root = tempFolder({
      'game.xml': xml,
      'mod/a.txt': 'modded',
      'base/a.txt': 'a',
      'base/gfx/b.txt': 'b',
    });
    const { page, user } = await visit(root, 'game.xml');
    await user.tab('Layers');
    await page.getByRole('listitem', { name: 'Base' }).getByText('Art: → gfx').waitFor();
    expect(await page.getByLabel('Layer order').locator('strong').allTextContents()).toEqual(['Mod', 'Base']);
    await page.getByRole('list', { name: 'Conflicts' }).getByText('Base is hidden').waitFor();
    await user.press('a.txt');
    for (const text of ['modded', 'Mod wins', 'Base is hidden'])
      await page.getByLabel('Details').getByText(text).waitFor();
  });

  test('names stay text, and previewed markup never runs', async () => {
    const script = '<script>document.title = "ran"</script>';
    const name = '<img src=x onerror=document.title="ran">.html';
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="5">${script}</svg>`;
    const root = tempFolder();
    await pack(new MemorySource({ [name]: script, 'a.svg': svg }), join(root, 'a.jpak'));
    const { packager, page, user } = await visit(root, 'a.jpak');
    await user.expectNames([name, 'a.svg']);
    await user.row(name).click();
    await page.getByText(script).waitFor();
    await user.row('a.svg').click();
    await page.getByText('7 × 5').waitFor();
    await expect(page.goto(`${packager.url}file?path=a.svg`)).rejects.toThrow('Download');
    expect(await page.title()).toBe('a.jpak – Storage Packager');
  });

  test('damage is named by the preview and by Verify', async () => {
    const root = tempFolder();
    await pack(new MemorySource({ 'a.bin': noise(5000) }), join(root, 'a.jpak'));
    const bytes = readFileSync(join(root, 'a.jpak'));
    bytes[2000] ^= 1;
    writeFileSync(join(root, 'a.jpak'), bytes);
    const { page, user } = await visit(root, 'a.jpak');
    await user.row('a.bin').click();
    await page.getByRole('alert').getByText('damaged').waitFor();
    await user.press('Verify');
    expect(await user.finish('1 problem found')).toContain('a.bin');
  });

  test('of 100,000 files only the rows in sight exist, and all can be sorted, reached and found', async () => {
    const root = tempFolder();
    const files = Array.from({ length: 100_000 }, (_, number) => [
      `${number}.txt`,
      number === 777 ? 'long' : '',
    ]);
    await pack(new MemorySource(Object.fromEntries(files)), join(root, 'a.jpak'), { filters: [] });
    const { page, user } = await visit(root, 'a.jpak');
    await user.row('0.txt').click();
    await page.keyboard.press('End');
    await user.row('99999.txt').waitFor();
    expect(await page.getByRole('row').count()).toBeLessThan(60);
    await user.press('Size');
    await page.getByRole('grid').press('Home');
    await page.getByLabel('Details').getByText('long', { exact: true }).waitFor();
    await page.getByRole('grid').press('End');
    await page.getByLabel('Search all files').fill('txt');
    await user.row('777.txt').waitFor();
    await page.getByLabel('Search all files').fill('54321');
    await user.expectNames(['54321.txt']);
  });
});
