// The built entry, wherever a user may give it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { crc32, gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { openStorage } from '../../index.js';
import { run, succeed } from '../cli/command-line.js';
import { startPackager } from '../packager-ui/running-packager.js';
import { ARCHIVERS, archiveBy, describeWithArchivers } from '../support/archivers.js';
import { PROJECT_ROOT, bundleForBrowser, describeInBrowser, useBrowser } from '../support/browser.js';
import { startHost } from '../support/range-host.js';
import { contentsOf, noise, tempFolder, writeTree } from '../support/trees.js';

const FILES = { 'a.txt': 'a'.repeat(500), 'd/café.txt': 'b' };
const WASM = join(PROJECT_ROOT, 'node_modules/libarchive-wasm/dist/libarchive.wasm');
const NODES = [process.execPath, ...(process.env.JADE_VFS_NODES ?? '').split(delimiter).filter(Boolean)];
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

  /** An archive whose files have Unix modes without the bits that say what each is. */
  function withoutTypeBits() {
    const bytes = archiveBy('7z a -t7z -mhc=off OUT', tempFolder(FILES));
    const header = bytes.subarray(32 + bytes.readUInt32LE(12));
    const modes = header.subarray(header.lastIndexOf(Buffer.of(0x15, 14, 1, 0)) + 4, -2);
    expect(modes).toHaveLength(12);
    for (let at = 3; at < modes.length; at += 4) modes[at] &= 0x0f;
    bytes.writeUInt32LE(crc32(header), 28);
    bytes.writeUInt32LE(crc32(bytes.subarray(12, 32)), 8);
    return bytes;
  }

  function oddGzips() {
    const tar = ARCHIVERS.tar(FILES);
    return {
      'padded.tar.gz': Buffer.concat([gzipSync(tar), Buffer.alloc(5000)]),
      'members.tar.gz': Buffer.concat([gzipSync(tar.subarray(0, 100)), gzipSync(tar.subarray(100))]),
    };
  }

  describe.each(NODES)('in %s', (node) => {
    /** By name, each mod's text or the reason why it is left out. */
    function start(cwd, options = {}) {
      const script = `
        import { openMods } from 'jade-vfs';
        import libarchive from 'jade-vfs/libarchive';
        const { mods } = await openMods('mods', { plugins: [libarchive(${JSON.stringify(options)})], onWarning() {} });
        const outcomeOf = ({ reason, files }) => reason?.message ?? files.readFileSync('d/café.txt', 'utf8');
        console.log(JSON.stringify(Object.fromEntries(mods.map((mod) => [mod.name, outcomeOf(mod)]))));`;
      return JSON.parse(execFileSync(node, ['--input-type=module', '-e', script], { cwd }));
    }

    test('odd archives open, and one that the library cannot read is not called damaged', () => {
      const folder = project();
      // Whether the library fails on these methods depends on the last bytes.
      const program = tempFolder({ 'b.txt': 'hello\n', 'c.bin': 'A'.repeat(1000) });
      const ppmd = (flags) => archiveBy(`7z a -t7z -m0=PPMd -mf=BCJ ${flags} OUT`, program);
      const archives = {
        'modes.7z': withoutTypeBits(),
        'p.7z': ppmd('-mhc=on'),
        'q.7z': ppmd('-mhc=off'),
      };
      writeTree(`${folder}/mods`, { ...oddGzips(), ...archives });
      const unread = expect.stringMatching(/: it uses PPMd with a filter[^:]*Unpack it into a folder\.$/);
      expect(start(folder)).toEqual({
        ...{ 'm.7z': 'b', 'members.tar.gz': 'b', 'modes.7z': 'b', 'padded.tar.gz': 'b' },
        ...{ 'p.7z': unread, 'q.7z': unread },
      });
    });

    test.each(['missing.wasm', 'page.html', 'other.wasm'])(
      'with %s for the library, only its mods are left out',
      (wasmUrl) => {
        const folder = project();
        const other = Buffer.from('\0asm\x01\0\0\0');
        writeTree(folder, { 'mods/a/d/café.txt': 'b', 'page.html': '<html>', 'other.wasm': other });
        expect(start(folder, { wasmUrl })).toEqual({ a: 'b', 'm.7z': expect.stringContaining('"wasmUrl"') });
      },
    );

    test('a copy in the cache with a flipped bit is decoded again', () => {
      const folder = project();
      writeTree(folder, { 'mods/m.7z': ARCHIVERS['7z']({ ...FILES, big: noise(9000) }) });
      start(folder, { cache: 'cache' });
      const copy = join(
        folder,
        'cache',
        readdirSync(`${folder}/cache`).find((name) => name.endsWith('.jpak')),
      );
      const whole = readFileSync(copy);
      writeFileSync(
        copy,
        whole.map((byte, at) => (at === 4000 ? byte ^ 1 : byte)),
      );
      expect([start(folder, { cache: 'cache' }), readFileSync(copy).equals(whole)]).toEqual([
        { 'm.7z': 'b' },
        true,
      ]);
    });
  });

  test('a bundled game leaves such mods out, until the .wasm file lies beside it', async () => {
    const cwd = project();
    const contents = `
      import { openMods } from 'jade-vfs';
      import libarchive from 'jade-vfs/libarchive';
      openMods('mods', { plugins: [libarchive], onWarning() {} }).then(({ mods }) => console.log(mods[0].enabled));`;
    const outfile = `${cwd}/out/game.cjs`;
    await build({
      stdin: { contents, resolveDir: cwd },
      bundle: true,
      platform: 'node',
      outfile,
      logLevel: 'error',
    });
    const isLoaded = () => JSON.parse(execFileSync(process.execPath, [outfile], { cwd }));
    expect(isLoaded()).toBe(false);
    writeTree(cwd, { 'out/libarchive.wasm': readFileSync(WASM) });
    expect(isLoaded()).toBe(true);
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
        'libarchive.wasm': readFileSync(WASM),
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
      files.push(...Object.entries(oddGzips()).map(([name, bytes]) => [name, [...bytes]]));
      expect(await page.evaluate((given) => globalThis.textsIn(given), files)).toEqual(Array(6).fill('b'));
    });
  });
});
