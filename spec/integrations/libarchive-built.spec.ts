// The built entry, wherever a user may give it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage } from '../../index.js';
import { run, succeed } from '../cli/command-line.js';
import { startPackager } from '../packager-ui/running-packager.js';
import { ARCHIVERS, describeWithArchivers } from '../support/archivers.js';
import { PROJECT_ROOT, bundleForBrowser, describeInBrowser, useBrowser } from '../support/browser.js';
import { startHost } from '../support/range-host.js';
import { contentsOf, tempFolder } from '../support/trees.js';

const FILES = { 'a.txt': 'a'.repeat(500), 'd/café.txt': 'b' };
const PLUGIN = '--plugin jade-vfs/libarchive';

describeWithArchivers('jade-vfs/libarchive', () => {
  function project() {
    const folder = tempFolder({ 'mods/m.7z': ARCHIVERS['7z'](FILES) });
    mkdirSync(`${folder}/node_modules`);
    symlinkSync(PROJECT_ROOT, `${folder}/node_modules/jade-vfs`);
    return folder;
  }

  test('is a --plugin', async () => {
    const folder = project();
    expect((await run(folder, 'mods mods')).status).toBe(1);
    expect((await succeed(folder, `mods mods ${PLUGIN}`)).stdout).toContain('1 loaded');
    await succeed(folder, `pack mods/m.7z -o m.jpak ${PLUGIN}`);
    expect(contentsOf(await openStorage(readFileSync(`${folder}/m.jpak`)))).toEqual(FILES);
  });

  test('lets the Packager open a 7z', async () => {
    const packager = await startPackager(project(), ...PLUGIN.split(' '), 'mods/m.7z');
    expect(await (await fetch(`${packager.url}file?path=a.txt`)).text()).toBe(FILES['a.txt']);
  });

  test('works with a cache as an ES module', () => {
    const script = `
      import { openStorage } from 'jade-vfs';
      import libarchive from 'jade-vfs/libarchive';
      const source = await openStorage('mods/m.7z', { plugins: [libarchive({ cache: 'cache' })] });
      console.log(source.info.format, source.readFileSync('d/café.txt', 'utf8'));`;
    const cwd = project();
    expect(String(execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd }))).toBe(
      '7z b\n',
    );
    expect(readdirSync(`${cwd}/cache`).join()).toContain('.jpak');
  });

  describeInBrowser('in a page', () => {
    const browser = useBrowser();

    test('reads the Files that a player gives', async () => {
      const folder = tempFolder();
      const main = `
        import { openMods } from 'jade-vfs';
        import libarchive from 'jade-vfs/libarchive';
        globalThis.textsIn = async (files) => {
          const items = files.map(([name, bytes]) => new File([Uint8Array.from(bytes)], name));
          const plugins = [libarchive({ wasmUrl: 'libarchive.wasm' })];
          const { mods } = await openMods([], { items, plugins, strict: true });
          return Promise.all(mods.map((mod) => mod.files.readFile('d/café.txt', 'utf8')));
        };`;
      await bundleForBrowser(main, folder, 'main', { external: ['fs', 'path', 'crypto'] });
      const host = await startHost({
        'index.html': Buffer.from('<script type="module" src="main.js"></script>'),
        'libarchive.wasm': readFileSync(
          join(PROJECT_ROOT, 'node_modules/libarchive-wasm/dist/libarchive.wasm'),
        ),
        ...Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))])),
      });
      const types = { js: 'text/javascript', wasm: 'application/wasm' };
      host.bend = (serve, { url }) =>
        serve({ headers: { 'Content-Type': types[url.split('.').pop()] ?? 'text/html' } });
      const page = await browser.newPage(host.url());
      const files = ['7z', 'RAR 5', 'tar.gz', 'ZIP with LZMA'].map((kind) => [
        kind,
        [...ARCHIVERS[kind](FILES)],
      ]);
      expect(await page.evaluate((given) => globalThis.textsIn(given), files)).toEqual(['b', 'b', 'b', 'b']);
    });
  });
});
