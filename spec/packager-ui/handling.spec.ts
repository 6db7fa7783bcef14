// The page under a user's hands: second clicks, second tabs, keys, reloads and small windows.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, pack } from '../../index.js';
import { describeInBrowser } from '../support/browser.js';
import { noise, tempFolder } from '../support/trees.js';
import { usePackagerPage, userOf } from './running-packager.js';

const FILES = { 'art/a.txt': 'a', 'art/b.txt': 'b', 'art/sub/c.txt': 'c', 'other/d.txt': 'd' };
const svg = (width) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="5"/>`;

describeInBrowser('the page of the Storage Packager', () => {
  const visit = usePackagerPage();

  test('it follows the disk and other tabs, and a double click is one step', async () => {
    const root = tempFolder({ ...FILES, 'art/p.svg': svg(7) });
    const { browser, packager, page, user } = await visit(root, 'art');
    const other = userOf(await browser.newPage(packager.url));
    await user.row('p.svg').click();
    await page.getByText('7 × 5').waitFor();
    writeFileSync(join(root, 'art/p.svg'), svg(9));
    await page.getByText('9 × 5').waitFor();

    for (const name of ['a.txt', 'b.txt']) {
      await user.row(name).click();
      await page.getByRole('button', { name: 'Delete' }).dblclick();
      await page.getByText(`Deleted “${name}”`).waitFor();
    }
    await other.expectNames(['sub', 'p.svg']);
    await page.getByRole('button', { name: 'Undo this' }).dblclick();
    await user.settled();
    await other.expectNames(['sub', 'b.txt', 'p.svg']);
    await other.press('Undo');
    await user.expectNames(['sub', 'a.txt', 'b.txt', 'p.svg']);
  });

  test('the letters that find a row start anew in the next folder', async () => {
    const { page, user } = await visit(tempFolder(FILES), 'art');
    await user.expectNames(['sub', 'a.txt', 'b.txt']);
    await page.getByRole('grid').press('s');
    await page.getByLabel('Details').getByRole('heading', { name: 'sub' }).waitFor();
    await page.keyboard.press('Enter');
    await user.expectNames(['c.txt']);
    await page.keyboard.press('c');
    await page.getByLabel('Details').getByRole('heading', { name: 'c.txt' }).waitFor();
  });

  test('the keyboard searches, moves and opens, and an Enter too many loses nothing', async () => {
    const { page, user } = await visit(tempFolder(FILES), 'art');
    const { keyboard } = page;
    const hasFocus = (selector) => page.locator(`${selector}:focus`).waitFor();
    await user.expectNames(['sub', 'a.txt', 'b.txt']);
    for (const query of ['c.txt', 'b.txt']) {
      await keyboard.press('Control+f');
      await hasFocus('#search');
      await keyboard.type(query);
      await user.expectNames([query]);
      await keyboard.press('Enter');
      await page.getByLabel('Details').getByRole('heading', { name: query }).waitFor();
    }
    await keyboard.press('F6');
    await hasFocus('dialog [role=tree]');
    await keyboard.press('ArrowDown');
    await keyboard.press('Enter');
    await page.getByText('Moved “b.txt”').waitFor();
    await hasFocus('[role=grid]');

    await keyboard.press('Control+o');
    await page.getByRole('option', { name: 'other' }).waitFor();
    await page.getByRole('listbox').press('o');
    await page.getByRole('option', { name: 'other', selected: true }).waitFor();
    await user.answer('Open', 'other');
    await user.dialog('Save your changes?').getByRole('button', { name: 'Save project' }).waitFor();
    await keyboard.press('Enter');
    await user.dialog('Save your changes?').waitFor({ state: 'detached' });
    await page.getByText('Unsaved').waitFor();
    await keyboard.press('Control+o');
    await user.answer('Open', 'other');
    await user.press('Discard');
    await user.expectNames(['d.txt']);
    await hasFocus('[role=grid]');
  });

  test('a small window shows deep names, and a reload keeps the place and the theme', async () => {
    const deep = Array.from({ length: 12 }, (_, depth) => `a folder at depth ${depth}`);
    const { page, user } = await visit(tempFolder({ [`art/${deep.join('/')}/end.txt`]: 'end' }), 'art');
    const widthOf = async (locator) => (await locator.boundingBox()).width;
    await page.setViewportSize({ width: 1024, height: 640 });
    await page.getByLabel('Search all files').fill('end.txt');
    expect(await widthOf(user.row('end.txt').locator('.where'))).toBeGreaterThan(80);
    await user.row('end.txt').dblclick();
    await user.press('Switch between light and dark');
    await page.reload();
    await user.expectNames(['end.txt']);
    expect(await page.locator('html').getAttribute('data-theme')).toBe('dark');
    for (const place of ['Folders', 'Path'])
      expect(await widthOf(page.getByLabel(place, { exact: true }).getByText(deep.at(-1)))).toBeGreaterThan(
        80,
      );
    await user.tab('Space');
    expect(
      await page
        .locator('.tile small')
        .first()
        .evaluate((label) => getComputedStyle(label).fontSize),
    ).toBe('12px');
  });

  test('a dropped archive opens, its damage is told plainly, and a folder as the output gets a name', async () => {
    const root = tempFolder({ 'out/': '' });
    await pack(new MemorySource({ 'a.bin': noise(5000), 'b.txt': 'b' }), join(root, 'game.jpak'));
    const bytes = readFileSync(join(root, 'game.jpak'));
    bytes[2000] ^= 1;
    writeFileSync(join(root, 'game.jpak'), bytes);
    const { page, user } = await visit(root);
    await page.getByText('Start empty').waitFor();
    const devTools = await page.context().newCDPSession(page);
    const data = { items: [], files: [join(root, 'game.jpak')], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'])
      await devTools.send('Input.dispatchDragEvent', { type, x: 600, y: 600, data });
    await user.row('a.bin').click();
    expect(await page.getByRole('alert').locator('p').innerText()).toBe('“a.bin” in “game.jpak” is damaged.');
    await user.press('Delete');
    await user.expectNames(['b.txt']);
    await user.press('Build…');
    await user.answer('Build the archive', 'out/');
    await user.finish('Archive built');
    expect(existsSync(join(root, 'out/game.jpak'))).toBe(true);
  });

  test('opening can be cancelled, and what was open stays', async () => {
    const plugin = `export default { sources: [{ id: 'Slow', label: 'Slow', create: (_, { signal }) =>
      new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))) }] };`;
    const root = tempFolder({
      ...FILES,
      'slow.mjs': plugin,
      'a.xml': '<VFS><FilesSource Type="Slow"/></VFS>',
    });
    const { page, user } = await visit(root, 'other', '--plugin', './slow.mjs');
    await user.press('Open');
    await user.answer('Open', 'a.xml');
    await user.dialog('Opening').getByRole('button', { name: 'Cancel' }).click();
    await page.getByText('Opening was cancelled').waitFor();
    await user.expectNames(['d.txt']);
  });
});
