// One configuration must give a page the same files in development and from a build.
import { join } from 'node:path';
import { MemorySource, diff, pack } from 'jade-vfs';
import { describeInBrowser, useBrowser } from '../../support/browser.js';
import { startHost } from '../../support/range-host.js';
import { KEY, OTHER_KEY, packed } from '../../support/trees.js';
import { build, builtFiles, tryBuild, useVite, viteProject } from '../../support/vite.js';

const xml = (...sources) => `<VFS>\n${sources.map((source) => `<FilesSource ${source}/>`).join('\n')}</VFS>`;

async function layeredProject() {
  const project = viteProject(`'game.xml'`, {
    'game.xml': `<VFS>
      <FilesSource Platform="node" Type="HardDisk" Path="\${USER_DATA}/game" MountAt="saves" Writable="true"/>
      <FilesSource Platform="web" Type="IndexedDB" Name="Saves" Database="a &amp; &quot;b&quot; $\${c}" MountAt="saves">
        <Filter Type="Deflate" Level="9"/><Filter Type="AES" Secret="SAVE_KEY"/>
      </FilesSource>
      <FilesSource Type="HardDisk" Name="Art" Path="art" MountAt="gfx" Exclude="*.psd">
        <DefinedPath Name="Sprites" Path="sprites"/>
      </FilesSource>
      <FilesSource Type="Storage" Name="Extra" Path="absent.jpak" Optional="true"/>
      <FilesSource Type="Storage" Name="Patch" Path="patch.jpak" Secret="GAME_KEY"/>
      <FilesSource Type="Storage" Name="Base" Path="base.jpak" Secret="GAME_KEY"/>
      <DefinedPath Name="Maps" Path="maps"/>
    </VFS>`,
    '.env.local': `GAME_KEY=${KEY}\nSAVE_KEY=${OTHER_KEY}\nDEPLOY_TOKEN=not-for-players\n`,
    'art/sprites/hero.txt': 'hero',
    'art/sprites/hero.psd': 'raw artwork',
  });
  const older = new MemorySource({
    'maps/1.txt': 'old',
    'maps/beta.txt': 'beta',
    'rules.txt': 'secret rules',
  });
  const newer = new MemorySource({ 'maps/1.txt': 'patched', 'rules.txt': 'secret rules' });
  await pack(older, join(project, 'base.jpak'), { secret: KEY });
  await diff(older, newer, join(project, 'patch.jpak'), { secret: KEY });
  return project;
}

describeInBrowser('a configuration XML', () => {
  const browser = useBrowser();
  const startVite = useVite();
  let project, log;
  beforeAll(async () => {
    project = await layeredProject();
    log = await build(project);
  });

  test.each(['dev', 'preview'])(
    'keeps its layers, defined paths, patch and saves in vite %s',
    async (command) => {
      const page = await browser.newPage((await startVite(project, command)).url);
      const seen = await page.evaluate(async () => {
        const vfs = await game.openVfs();
        const files = vfs.getFiles('', { recurse: true });
        await vfs.writeFile('saves/1.json', 'saved');
        const texts = await Promise.all(
          ['Sprites:hero.txt', 'Maps:1.txt'].map((path) => vfs.readFile(path, 'utf8')),
        );
        return { files, texts, layers: vfs.sources.map(({ name }) => name) };
      });
      expect(seen).toEqual({
        files: ['gfx/sprites/hero.txt', 'maps/1.txt', 'rules.txt'],
        texts: ['hero', 'patched'],
        layers: ['Saves', 'Art', 'Patch', 'Base'],
      });
      await page.reload();
      expect(await page.evaluate(async () => (await game.openVfs()).readFile('saves/1.json', 'utf8'))).toBe(
        'saved',
      );
      expect(await page.evaluate('indexedDB.databases()')).toContainEqual(
        expect.objectContaining({ name: 'a & "b" ${c}' }),
      );
    },
  );

  test('mods in a database reach the page, and are kept across a reload', async () => {
    const sources = ['Type="Mods" Name="Mods" Database="mods"', 'Type="HardDisk" Path="assets"'];
    const modded = viteProject(`'game.xml'`, { 'game.xml': xml(...sources), 'assets/a.txt': 'base' });
    expect(await build(modded)).not.toContain('left out');
    const page = await browser.newPage((await startVite(modded, 'preview')).url);
    await page.evaluate(
      async (bytes) =>
        void (await (
          await game.openVfs()
        )
          .source('Mods')
          .install(new File([Uint8Array.from(bytes)], 'm.jpak'))),
      [...(await packed(new MemorySource({ 'a.txt': 'mod' })))],
    );
    await page.reload();
    expect(await page.evaluate(async () => (await game.openVfs()).readFile('a.txt', 'utf8'))).toBe('mod');
  });

  test('a build holds nothing excluded, no path of this machine and no other variable, and names what is absent', () => {
    const all = Object.values(builtFiles(project)).join();
    for (const text of ['raw artwork', 'secret rules', 'not-for-players', project])
      expect(all.includes(text)).toBe(false);
    expect(log).toContain('line 9: the optional "absent.jpak" is not on disk');
  });

  test('where storage is refused, the game runs, is told, and its saves reject', async () => {
    const page = await browser.newPage((await startVite(project, 'preview')).url);
    const { texts, warnings } = await page.evaluate(async () => {
      indexedDB.open = () => {
        throw new DOMException('Access is denied.', 'SecurityError');
      };
      const warnings = [];
      const vfs = await game.openVfs({ onWarning: ({ message }) => warnings.push(message) });
      const code = await vfs.writeFile('saves/1.json', 'saved').catch((error) => error.code);
      return { warnings, texts: [code, await vfs.readFile('Maps:1.txt', 'utf8')] };
    });
    expect(texts).toEqual(['ERR_VFS_UNSUPPORTED', 'patched']);
    expect(warnings).toEqual([
      expect.stringContaining('next visit'),
      expect.stringContaining('nothing can be saved in "Saves"'),
    ]);
  });

  test('an archive at a URL is left to the page', async () => {
    const host = await startHost({ 'dlc.jpak': await packed(new MemorySource({ 'dlc.txt': 'more' })) });
    host.bend = (serve) => serve({ headers: { 'Access-Control-Allow-Origin': '*' } });
    const remote = viteProject(`'game.xml'`, {
      'game.xml': xml(`Type="Storage" Path="${host.url('dlc.jpak')}"`),
    });
    await build(remote);
    expect(host.requests).toEqual([]);
    const page = await browser.newPage((await startVite(remote, 'preview')).url);
    expect(await page.evaluate(async () => (await game.openVfs()).readFile('dlc.txt', 'utf8'))).toBe('more');
  });
});

test.each([
  ['Type="HardDisk" Path="assets" Writable="true"', 'game.xml, line 2: a page cannot write to a folder'],
  ['Type="HardDisk" Path="assets" Secret="NO_SUCH_KEY"', 'The secret "NO_SUCH_KEY" is not set'],
  ['Type="HardDisk" Path="."', `"." holds the project's own code`],
])('a build refuses %s', async (source, message) => {
  const { status, log } = await tryBuild(
    viteProject(`'game.xml'`, { 'game.xml': xml(source), 'assets/a': '' }),
  );
  expect(log).toContain(message);
  expect(status).toBe(1);
});
