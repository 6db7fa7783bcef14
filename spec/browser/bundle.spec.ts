import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import * as jade from '../../index.js';
import { PROJECT_ROOT, describeWithNginx, useBrowser } from '../support/browser.js';
import { useSite } from '../support/site.js';
import { packed, tempFolder, writeTree } from '../support/trees.js';

const BUDGET = 45_000;
const TEXT = 'compressible '.repeat(20_000);

const GAME = `
  import { Vfs, openStorage } from 'jade-vfs';
  const vfs = new Vfs();
  vfs.mount(await openStorage('/plain.jpak'));
  window.result = await vfs.readFile('a.txt', 'utf8');`;

/** What a bundler adds to any page that loads something lazily is not the package's. */
const BASELINE = `window.result = (await import('./lazy.js')).text;`;

/** Each has words that only this part holds, and a script that loads the part. */
const PARTS = {
  ZIP: ['central directory', `await openStorage('/plain.zip')`],
  XML: ['CDATA', `await loadVfs('/game.xml')`],
  AES: ['AES-GCM', `new AesFilter(generateKey()).encode(new Uint8Array(), { binding: [] })`],
  packing: ['An update needs the path', `await pack('/plain.jpak', new MemorySource().openWrite('a'))`],
};

const BUNDLERS = {
  esbuild(project, output) {
    const settings = { bundle: true, splitting: true, minify: true, format: 'esm', outdir: output };
    buildSync({ ...settings, absWorkingDir: project, entryPoints: ['main.js'] });
    writeTree(output, { 'index.html': readFileSync(join(project, 'index.html')) });
  },
  Vite(project, output) {
    const vite = join(PROJECT_ROOT, 'node_modules/vite/bin/vite.js');
    const flags = ['build', '--base', './', '--outDir', output, '--logLevel', 'error'];
    execFileSync(process.execPath, [vite, ...flags], {
      cwd: project,
      env: { ...process.env, NODE_ENV: 'production' },
    });
  },
};

describeWithNginx("a user's bundle", () => {
  const browser = useBrowser();
  const site = useSite();
  let builds = 0;

  beforeAll(async () => {
    const files = new jade.MemorySource({ 'a.txt': TEXT });
    site.write({
      'plain.jpak': await packed(files),
      'plain.zip': await packed(files, { format: 'zip' }),
      'game.xml': '<VFS><FilesSource Type="Storage" Path="plain.jpak"/></VFS>',
    });
  });

  /** Bundles a script in a project of its own, runs it, and gives its result and every script that it loaded. */
  async function run(bundler, script) {
    const project = tempFolder({
      'index.html': '<!doctype html><script type="module" src="./main.js"></script>',
      'main.js': script,
      'lazy.js': `export const text = 'lazy';`,
    });
    mkdirSync(join(project, 'node_modules'));
    symlinkSync(PROJECT_ROOT, join(project, 'node_modules/jade-vfs'), 'junction');
    const folder = `/build-${builds++}/`;
    BUNDLERS[bundler](project, join(site.folder, folder));
    const page = await browser.newPage(new URL(folder, site.url).href);
    const result = await (await page.waitForFunction('window.result')).jsonValue();
    const scripts = site
      .requests()
      .filter(({ path }) => path.startsWith(folder) && path.endsWith('.js'))
      .map(({ path }) => readFileSync(join(site.folder, path), 'utf8'));
    const size = scripts.reduce((sum, text) => sum + gzipSync(text, { level: 9 }).length, 0);
    return { result, size, requests: scripts.length, code: scripts.join('\n') };
  }

  describe.each(Object.keys(BUNDLERS))('made by %s', (bundler) => {
    const partsIn = (code) => Object.keys(PARTS).filter((part) => code.includes(PARTS[part][0]));

    test('loads at most 45 kB gzipped, in a handful of requests, to read a .jpak, and no ZIP, XML, AES or packing', async () => {
      const { result, size, requests, code } = await run(bundler, GAME);
      expect([result === TEXT, partsIn(code)]).toEqual([true, []]);
      const { size: baseline } = await run(bundler, BASELINE);
      expect(size - baseline).toBeLessThanOrEqual(BUDGET);
      expect(requests).toBeLessThanOrEqual(6);
    });

    test('loads each of those when it is used', async () => {
      const calls = Object.values(PARTS).map(([, call]) => call);
      const imports = `import { AesFilter, MemorySource, generateKey, loadVfs, openStorage, pack } from 'jade-vfs';`;
      const { code } = await run(bundler, `${imports} ${calls.join(';')}; window.result = true;`);
      expect(partsIn(code)).toEqual(Object.keys(PARTS));
    });
  });

  test('has every name that Node has', async () => {
    const page = await browser.newPage(site.url);
    expect(await page.evaluate('Object.keys(jade).sort()')).toEqual(Object.keys(jade).sort());
  });
});
