/* global jade */
import { join } from 'node:path';
import { MemorySource, loadVfs, openIndexedDb } from '../../index.js';
import { describeWithNginx, useBrowser } from '../support/browser.js';
import { serve } from '../support/dev-server.js';
import { exampleFrom, useSite } from '../support/site.js';
import { KEY, failureOf, noise, packed, tempFolder, writeTree } from '../support/trees.js';

test('IndexedDB says that Node has none', async () => {
  expect(await failureOf(() => openIndexedDb('game'))).toMatchObject({ code: 'ERR_VFS_UNSUPPORTED' });
});

describeWithNginx('storage in a page', () => {
  const browser = useBrowser();
  const site = useSite(
    'location /opaque/ { rewrite ^/opaque(.*) $1 break; add_header Access-Control-Allow-Origin *; }',
  );
  const open = (page, options) =>
    page.evaluate(
      async (options) => void (window.saves = await jade.openIndexedDb('game', options)),
      options,
    );
  const codeOf = (page, call) => page.evaluate(`${call}.then(() => 'fine', (error) => error.code)`);

  test('one XML keeps a save across a reload on the web, and in a folder on the desktop', async () => {
    site.write({
      'game.xml': exampleFrom('saves.md', 'One XML for desktop and web'),
      'base.jpak': await packed(new MemorySource({ 'intro.txt': 'hello' })),
    });
    const secrets = { SAVE_KEY: KEY };
    const page = await browser.newPage(site.url);
    const load = () =>
      page.evaluate(
        async (secrets) => void (window.vfs = await jade.loadVfs('game.xml', { secrets })),
        secrets,
      );
    await load();
    await page.evaluate(`vfs.writeFile('saves/slot1.json', 'level 3 '.repeat(20000))`);
    await page.reload();
    await load();
    expect(await page.evaluate(`vfs.readFileSync('Saves/Slot1.json', 'utf8')`)).toBe(
      'level 3 '.repeat(20000),
    );
    expect(await page.evaluate(`vfs.readFile('intro.txt', 'utf8')`)).toBe('hello');

    const desktop = await loadVfs(join(site.folder, 'game.xml'), {
      secrets,
      variables: { USER_DATA: tempFolder() },
    });
    await desktop.writeFile('saves/slot1.json', 'desktop');
    expect(desktop.readFileSync('saves/slot1.json', 'utf8')).toBe('desktop');
    await desktop.close();
  });

  test('only what was committed is there after a reload', async () => {
    const page = await browser.newPage(site.url);
    await open(page);
    await page.evaluate(async () => {
      const { saves } = window;
      await Promise.all(['a/kept', 'a/unfinished', 'b/removed'].map((path) => saves.writeFile(path, 'old')));
      await saves.remove('b/removed');
      await saves.openWrite('a/unfinished').write(new Uint8Array(5));
    });
    await page.reload();
    await open(page);
    expect(await page.evaluate(`saves.list().map(({ name }) => name)`)).toEqual(['a', 'b']);
    const texts = `saves.getFiles('', { recurse: true }).map((path) => path + ' ' + saves.readFileSync(path, 'utf8'))`;
    expect(await page.evaluate(texts)).toEqual(['a/kept old', 'a/unfinished old']);
    expect(await page.evaluate(`jade.openIndexedDb('another-game').then((other) => other.list())`)).toEqual(
      [],
    );
    expect(await codeOf(page, `saves.writeFile('a/kept/inner', '')`)).toBe('ENOTDIR');
    expect(await codeOf(page, `jade.openIndexedDb()`)).toBe('EINVAL');
  });

  test.each([true, false])('it keeps the rules of every source, with inMemory %s', async (inMemory) => {
    await site.addPage(
      'check',
      `import { openIndexedDb } from 'jade-vfs';
      import { checkSource } from 'jade-vfs/testing';
      window.check = async (options) => {
        const source = await openIndexedDb('game', options);
        await source.writeFile('Deep/Slot.json', 'saved');
        await checkSource(source, { 'Deep/Slot.json': 'saved' });
      };`,
    );
    const page = await browser.newPage(`${site.url}check.html`);
    await expect(page.evaluate(`check({ inMemory: ${inMemory} })`)).resolves.toBeUndefined();
  });

  test('a full store is ENOSPC, and the old save is whole', async () => {
    const page = await browser.newPage(site.url);
    const tools = await page.context().newCDPSession(page);
    await tools.send('Storage.overrideQuotaForOrigin', {
      origin: new URL(site.url).origin,
      quotaSize: 500_000,
    });
    await open(page);
    await page.evaluate(`saves.writeFile('slot', 'old')`);
    await page.evaluate(() => {
      window.huge = new Uint8Array(5e6).map(() => Math.random() * 256);
    });
    expect(await codeOf(page, `saves.writeFile('slot', huge)`)).toBe('ENOSPC');
    expect(await page.evaluate(`saves.readFile('slot', 'utf8')`)).toBe('old');
    await open(page);
    expect(await page.evaluate(`saves.readFile('slot', 'utf8')`)).toBe('old');
  });

  test("a tab sees another's writes and removals", async () => {
    const writer = await browser.newPage(site.url);
    const reader = await writer.context().newPage();
    await reader.goto(site.url);
    await Promise.all([open(writer), open(reader)]);
    await reader.evaluate(`events = []; saves.watch('', ({ type }) => events.push(type)); 0`);
    await writer.evaluate(`saves.writeFile('deep/slot', 'new')`);
    await reader.waitForFunction('events.length === 1');
    expect(await reader.evaluate(`saves.readFileSync('deep/slot', 'utf8')`)).toBe('new');
    await writer.evaluate(`saves.remove('deep/slot')`);
    await reader.waitForFunction('events.length === 2');
    expect(await reader.evaluate('events')).toEqual(['add', 'remove']);
  });

  test('without inMemory, reads wait until a preload, and a stream keeps its bytes', async () => {
    const page = await browser.newPage(site.url);
    await open(page, { inMemory: false });
    await page.evaluate(`saves.writeFile('slot', 'old')`);
    expect(await codeOf(page, `(async () => saves.readFileSync('slot'))()`)).toBe('ERR_VFS_NOT_SYNC');
    await page.evaluate(
      `stream = saves.open('slot'); saves.writeFile('slot', 'newer').then(() => saves.preload('slot'))`,
    );
    expect(await page.evaluate(`stream.read().then((bytes) => bytes.length)`)).toBe(3);
    expect(await page.evaluate(`saves.readFileSync('slot', 'utf8')`)).toBe('newer');
  });

  test('a frame that may store nothing gets clear errors', async () => {
    site.write({
      'portal.html': `<iframe sandbox="allow-scripts" src="${site.otherUrl}opaque/index.html"></iframe>`,
    });
    const frame = (await browser.newPage(`${site.url}portal.html`)).frames()[1];
    const failure = (call) => frame.evaluate(`${call}.catch((error) => error.code + ' ' + error.message)`);
    expect(await failure(`jade.openIndexedDb('game')`)).toMatch(/^ERR_VFS_UNSUPPORTED.*nothing can be saved/);
    expect(
      await failure(`jade.serveThroughWorker(new jade.Vfs(), { worker: 'jade-vfs-worker.js' })`),
    ).toMatch(/^ERR_VFS_UNSUPPORTED.*createObjectUrls/);
  });

  test('the persistent cache spares a second visit every entry, and starts offline', async () => {
    site.write({
      'game.jpak': await packed(new MemorySource({ 'level1.bin': noise(900_000), other: noise(99_000, 2) })),
    });
    const script = exampleFrom('web-updates.md', 'The persistent cache');
    await site.addPage(
      'cached',
      `${script} await game.preload('level1.bin'); window.size = game.readFileSync('level1.bin').length;`,
    );
    const page = await browser.newPage();
    const visit = async () => {
      const earlier = site.requests().length;
      await page.goto(`${site.url}cached.html`);
      await page.waitForFunction('window.size === 900000');
      return site
        .requests()
        .slice(earlier)
        .filter(({ path }) => path === '/game.jpak')
        .map(({ bytes }) => bytes);
    };
    expect(await visit()).toContainEqual(expect.any(Number));
    expect(await visit()).toEqual([56]);
    await page.route('**/game.jpak', (route) => route.abort('internetdisconnected'));
    expect(await visit()).toEqual([]);
  });

  test('a page of another port mounts the development server and gets its events', async () => {
    const folder = tempFolder({ 'a.txt': 'one' });
    const { url } = await serve(folder);
    const page = await browser.newPage(site.otherUrl);
    await page.evaluate(async (url) => {
      const source = await jade.openDevServer(url);
      window.text = await source.readFile('a.txt', 'utf8');
      source.watch('', async ({ path }) => (window.text = await source.readFile(path, 'utf8')));
    }, url);
    expect(await page.evaluate('text')).toBe('one');
    writeTree(folder, { 'b.txt': 'two' });
    await page.waitForFunction(`text === 'two'`);
  });
});
