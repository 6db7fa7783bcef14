// A build in a player's browser, from nginx.
import { readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { MemorySource, generateSigningKeys, pack } from 'jade-vfs';
import { describeWithNginx, useBrowser } from '../../support/browser.js';
import { startNginx } from '../../support/nginx.js';
import { KEY, noise, tempFolder, writeTree } from '../../support/trees.js';
import { build, deploy, viteProject } from '../../support/vite.js';

const RELATIVE = `base: './'`;
const XML = '<VFS><FilesSource Type="HardDisk" Path="assets"/></VFS>';
const HOST = `
  add_header Cache-Control max-age=600;
  location /no-ranges/ { max_ranges 0; add_header Cache-Control max-age=600; }`;

const textOf = (number) => Buffer.from(noise(6000, number + 1)).toString('base64');
const levels = () => Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`${at}.json`, textOf(at)]));
const total = (requests) => requests.reduce((sum, { bytes }) => sum + bytes, 0);

/** Every file's text, or the code of the error. */
const play = (page) =>
  page.evaluate(async () => {
    try {
      const vfs = await game.openVfs();
      const texts = vfs.getFiles('').map(async (path) => [path, await vfs.readFile(path, 'utf8')]);
      return await Promise.all(texts)
        .then(Object.fromEntries)
        .finally(() => vfs.close());
    } catch (error) {
      return error.code ?? error.message;
    }
  });

const scriptsIn = (text) => text.match(/assets\/[\w.-]+\.js\b/g).sort();

/** Those that have come by the time that the game is open. */
const scriptsToOpen = (page) =>
  page
    .evaluate(async () => {
      await game.openVfs();
      return performance
        .getEntriesByType('resource')
        .map(({ name }) => name)
        .join();
    })
    .then(scriptsIn);

describeWithNginx('a built game', () => {
  const browser = useBrowser();
  let site, host;
  beforeEach(async () => (host = await startNginx((site = tempFolder()), HOST)));
  afterEach(() => host.stop());

  async function publish(project, folder = '', env = {}) {
    await build(project, env);
    rmSync(join(site, folder, 'assets'), { recursive: true, force: true });
    deploy(project, join(site, folder));
  }

  test.each([
    ['a folder, on a host that ignores ranges', `'assets', { previous: 'dist' }`, 'no-ranges/', true],
    [
      'a configuration, encrypted, signed and built afresh',
      `'game.xml', { encrypt: true, sign: true }`,
      '',
      false,
    ],
  ])(
    'after 1%% changed takes under a fifth of the bytes, and starts offline: %s',
    async (_, call, folder, keeps) => {
      const env = { JADE_VFS_SECRET: KEY, JADE_VFS_SIGNING_KEY: (await generateSigningKeys()).signingKey };
      const project = viteProject(call, { 'game.xml': XML }, RELATIVE);
      const files = levels();
      writeTree(join(project, 'assets'), files);
      await publish(project, folder, env);
      const page = await browser.newPage(host.url + folder);
      expect(await play(page)).toEqual(files);
      const first = host.requests();

      Object.assign(files, { '50.json': textOf(500), '150.json': textOf(501) });
      writeTree(join(project, 'assets'), files);
      if (!keeps) rmSync(join(project, 'node_modules/.vite'), { recursive: true });
      await publish(project, folder, env);
      await page.goto(`${host.url}${folder}?second`);
      expect(await play(page)).toEqual(files);
      expect(total(host.requests().slice(first.length))).toBeLessThan(total(first) / 5);

      expect(
        host
          .requests()
          .slice(first.length)
          .filter(({ path }) => /index-.*js$/.test(path)),
      ).toEqual([]);

      await host.stop();
      const offline = await page.context().newPage();
      await offline.goto(page.url());
      expect(await play(offline)).toEqual(files);
    },
  );

  test.each([`'assets'`, `'game.xml'`])(
    "signed from %s, refuses an archive that is not the publisher's",
    async (from) => {
      const project = viteProject(`${from}, { sign: true }`, { 'game.xml': XML, 'assets/a.txt': 'true' });
      await publish(project, '', { JADE_VFS_SIGNING_KEY: (await generateSigningKeys()).signingKey });
      const head = readdirSync(join(site, 'assets')).find((name) => name.endsWith('.jpak'));
      rmSync(join(site, 'assets', head));
      await pack(new MemorySource({ 'a.txt': 'false' }), join(site, 'assets', head), {
        ...(await generateSigningKeys()),
        release: 1,
      });
      expect(await play(await browser.newPage(host.url))).toBe('ERR_VFS_SIGNATURE');
    },
  );

  test.each([
    [`'assets'`, 'a/'],
    [`'assets', { sign: true }`, ''],
    [`'game.xml'`, ''],
    [`'game.xml', { encrypt: true, sign: true }`, ''],
  ])('names in its HTML just the scripts that it opens with: %s', async (call, folder) => {
    const env = { JADE_VFS_SECRET: KEY, JADE_VFS_SIGNING_KEY: (await generateSigningKeys()).signingKey };
    await publish(viteProject(call, { 'game.xml': XML, 'assets/a.txt': 'a' }, RELATIVE), folder, env);
    const html = readFileSync(join(site, folder, 'index.html'), 'utf8');
    expect(await scriptsToOpen(await browser.newPage(host.url + folder))).toEqual(scriptsIn(html));
  });

  test('opens with at most 70 kB of script with its cache, and has no Service Worker', async () => {
    await publish(viteProject(`'assets'`, { 'assets/a.txt': 'text '.repeat(100) }));
    const scripts = await scriptsToOpen(await browser.newPage(host.url));
    const sizes = scripts.map((path) => gzipSync(readFileSync(join(site, path)), { level: 9 }).length);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(70_000);
    expect(readdirSync(site)).toEqual(['assets', 'index.html', 'jade-vfs-release.json']);
  });

  test.each([
    ['a base', `base: '/a b/'`, 'a b', ''],
    [
      "a page of the user's own",
      `build: { rollupOptions: { input: 'main.js', output: { entryFileNames: 'game.js' } } }`,
      '',
      'own.html',
    ],
  ])('keeps any text of its configuration, with %s', async (_, settings, folder, file) => {
    const project = viteProject(
      `'game.xml'`,
      {
        'game.xml': XML.replace('Path=', () => 'Name="&lt;/script> $&amp; é玉" Path='),
        'assets/a.txt': 'a',
        'public/own.html': '<!doctype html><script type="module" src="game.js"></script>',
      },
      settings,
    );
    await publish(project, folder);
    const page = await browser.newPage(new URL(join(folder, file), host.url).href);
    expect(await play(page)).toEqual({ 'a.txt': 'a' });
    expect(await page.evaluate(async () => (await game.openVfs()).sources[0].name)).toBe('</script> $& é玉');
  });

  test.each(['./', '/game/'])('opens from an inline web worker, with the base %s', async (base) => {
    const files = {
      'assets/a.txt': 'a',
      'main.js': `import Inline from './worker.js?worker&inline';
        new Inline().onmessage = ({ data }) => (window.result = data);`,
      'worker.js': `import { openVfs } from 'virtual:jade-vfs';
        openVfs().then((vfs) => vfs.readFile('a.txt', 'utf8')).catch(String).then(postMessage);`,
    };
    await publish(viteProject(`'assets'`, files, `base: '${base}'`), 'game');
    const page = await browser.newPage(`${host.url}game/`);
    expect(await (await page.waitForFunction('window.result')).jsonValue()).toBe('a');
  });

  test('opens from a page in a subfolder, from a web worker, and through the Service Worker if asked', async () => {
    const project = viteProject(
      `'assets', { serviceWorker: true, encrypt: true }`,
      {
        'assets/a.txt': 'a',
        'deep/index.html': '<!doctype html><script type="module" src="../main.js"></script>',
        'main.js': `import { serveThroughWorker } from 'jade-vfs'; import { openVfs } from 'virtual:jade-vfs';
          const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
          const told = new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
          const { url } = await serveThroughWorker(await openVfs(), { worker: '../jade-vfs-worker.js' });
          window.result = [await told, await (await fetch(url + 'a.txt')).text()];`,
        'worker.js': `import { openVfs } from 'virtual:jade-vfs';
          openVfs().then((vfs) => vfs.readFile('a.txt', 'utf8')).then(postMessage);`,
      },
      `${RELATIVE}, build: { rollupOptions: { input: 'deep/index.html' } }`,
    );
    await publish(project, 'game', { JADE_VFS_SECRET: KEY });
    const page = await browser.newPage(`${host.url}game/deep/`);
    expect(await (await page.waitForFunction('window.result')).jsonValue()).toEqual(['a', 'a']);
    expect(readdirSync(join(site, 'game/assets')).filter((name) => name.endsWith('.jpak'))).toHaveLength(1);
  });
});
