// Each control does one thing, and leaves the keyboard somewhere.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource, generateSigningKeys, openStorage, pack } from '../../index.js';
import { describeInBrowser } from '../support/browser.js';
import { noise, tempFolder, until } from '../support/trees.js';
import { usePackagerPage } from './running-packager.js';

const FILES = { 'art/a.txt': 'a', 'art/b.txt': 'b', 'art/sub/c.txt': 'c', 'old/a.txt': 'old' };
const hasFocus = (page, selector) => page.locator(`${selector}:focus`).waitFor();

describeInBrowser('the controls of the Storage Packager', () => {
  const visit = usePackagerPage();

  test('rules and exclusions go one at a time, and the focus goes with a rule', async () => {
    const rules = ['*.a', '*.b', '*.c'].map((pattern) => ({ pattern, filters: [] }));
    const root = tempFolder({ ...FILES, 'a.json': JSON.stringify({ version: 1, inputs: ['art'], rules }) });
    const { packager, page, user } = await visit(root, 'a.json');
    const work = async () => (await user.settled(), (await packager.call('view')).result.work);
    await user.tab('Filters');
    await page.getByText('Nothing matches “*.a”').waitFor();
    await page.getByLabel('Move the rule down').first().press('Enter');
    await hasFocus(page, 'li[aria-label="*.a"]:nth-child(2) [aria-label$=down]');
    await page.keyboard.press('Enter');
    await hasFocus(page, 'li[aria-label="*.a"]:nth-child(3) [aria-label$=up]');
    await page.getByLabel('Remove the rule').first().dblclick({ delay: 100 });
    expect((await work()).rules.flatMap(({ pattern }) => pattern)).toEqual(['*.c', '*.a']);
    await page.getByRole('button', { name: 'Edit' }).first().press('Enter');
    await user.answer('Filters for', 'sub');
    await hasFocus(page, 'li[aria-label="sub/"] button');

    await page.getByLabel('Names to leave out').fill('*.psd *.xcf');
    await page.keyboard.press('Enter');
    await page.getByText('*.psd matches nothing').waitFor();
    await page.getByLabel('Take *.psd in again').dblclick({ delay: 100 });
    expect((await work()).exclude).toEqual(['*.xcf']);
  });

  test('nothing that is out of sight is selected, and the keyboard has the menu', async () => {
    const { page, user } = await visit(tempFolder(FILES), 'art');
    const { keyboard } = page;
    const nothingSelected = () => page.locator('.toolbar [aria-label=Extract]:disabled').waitFor();
    await user.expectNames(['sub', 'a.txt', 'b.txt']);
    await hasFocus(page, '[role=grid]');
    await keyboard.press('Backspace');
    await nothingSelected();
    await user.row('b.txt').click();
    for (const key of ['ContextMenu', 'Shift+F10']) {
      await keyboard.press(key);
      await hasFocus(page, 'dialog [aria-label=Rename]');
      await keyboard.press('Escape');
      await user.dialog('Selection').waitFor({ state: 'detached' });
    }
    await user.press('Delete');
    await hasFocus(page, '[role=grid]');
    await page.getByLabel('Search all files').fill('a.txt');
    await user.row('a.txt').click();
    await keyboard.press('F2');
    await user.answer('Rename', 'd.txt');
    await page.getByText('Renamed “a.txt”').waitFor();
    await nothingSelected();
  });

  test('the files have the focus after opening, and after choosing the first ones', async () => {
    const { page, user } = await visit(tempFolder(FILES));
    await page.getByText('Start empty').click();
    await user.press('Choose files…');
    await user.answer('Add files', 'old');
    await user.expectNames(['old']);
    await hasFocus(page, '[role=grid]');
    await user.press('Open');
    await user.answer('Open', 'art');
    await user.press('Discard');
    await user.expectNames(['sub', 'a.txt', 'b.txt']);
    await hasFocus(page, '[role=grid]');
  });

  test('dialogs keep what was chosen, and a reload keeps the comparison', async () => {
    const { signingKey, publicKey } = await generateSigningKeys();
    const root = tempFolder({ ...FILES, 'my.key': signingKey });
    const { page, user } = await visit(root, 'art');
    await user.press('Extract all');
    await page.getByRole('option', { name: 'old' }).dblclick();
    await page.getByLabel('Folder on disk').getByText('old').waitFor();
    expect(await page.getByLabel('Folder name or path').inputValue()).toBe('art-extracted');
    await user.press('Cancel');

    await user.press('Build…');
    await page.getByText('Publish:').click();
    await user.press('Add an older version…');
    await user.answer('Choose an older version', join(root, 'old'));
    await page.getByText(/Its players download/).waitFor();
    await page.getByLabel('Store deltas').check();
    await user.press('Remove old');
    await page.getByLabel('Split for a host').selectOption('itch.io');
    await page.getByLabel('Versions kept').fill('5000');
    await user.press('Keep without building');
    await hasFocus(page, 'input:invalid');
    await page.getByLabel('Versions kept').fill('5');
    await page.getByLabel('Signing key’s file').fill('my.key');
    await user.press('Keep without building');
    await page.getByText('Unsaved').waitFor();
    await user.press('Build…');
    expect(await page.getByLabel('Signing key’s file').inputValue()).toBe(join(root, 'my.key'));
    expect(await page.getByLabel('Store deltas').count()).toBe(0);
    await user.press('Cancel');

    await user.tab('Compare');
    await user.press('Choose old…');
    await user.answer('Choose the old version', join(root, 'old'));
    await page.getByText('2 added').waitFor();
    await page.reload();
    await user.press('Build the patch…');
    await user.answer('Build the patch', 'patch-1.2');
    await user.finish('Patch built');
    await using patch = await openStorage(join(root, 'patch-1.2.jpak'), { publicKey });
    expect(patch.info.signed).toBe(true);
  });

  test('a private file is allowed from the list, and a conflict links only to a file that is there', async () => {
    const xml =
      '<VFS><FilesSource Type="HardDisk" Path="old"/><FilesSource Type="HardDisk" Path="art"/></VFS>';
    const { page, user } = await visit(tempFolder({ ...FILES, 'art/.env': '', 'a.xml': xml }), 'a.xml');
    await user.row('a.txt').click();
    await user.press('Delete');
    await user.press('2 left out');
    await user.press('Allow…');
    await user.press('Ship it');
    await until(async () => (await user.dialog('Left out').getByRole('listitem').count()) === 1);
    await user.press('Done');
    await user.expectNames(['sub', '.env', 'b.txt']);
    await user.tab('Layers');
    await page.getByLabel('Conflicts').getByText('a.txt').waitFor();
    expect(await page.getByLabel('Conflicts').getByRole('button').count()).toBe(0);
  });

  test('the damage of a picture in an archive is told once', async () => {
    const root = tempFolder();
    await pack(new MemorySource({ 'a.tga': noise(5000) }), join(root, 'a.jpak'));
    const bytes = readFileSync(join(root, 'a.jpak'));
    writeFileSync(join(root, 'a.jpak'), bytes.with(2000, bytes[2000] ^ 1));
    const { page, user } = await visit(root, 'a.jpak');
    await user.row('a.tga').click();
    await page.getByRole('alert').waitFor();
    expect(await page.getByText('is damaged').count()).toBe(1);
  });
});
