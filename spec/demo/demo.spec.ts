import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { MemorySource, openStorage } from 'jade-vfs';
import { PROJECT_ROOT, describeInBrowser, useBrowser } from '../support/browser.js';
import { startHost } from '../support/range-host.js';
import { failureOf, packed, tempFolder, until } from '../support/trees.js';

// Small, because WebGL is drawn in software.
const WINDOW = { viewport: { width: 480, height: 320 } };
const VITE = join(PROJECT_ROOT, 'node_modules/vite/bin/vite.js');
const TYPES = { html: 'text/html', js: 'text/javascript', css: 'text/css' };

/** The demo as a project of its own, which has only the built package, and whose files a test may edit. */
function copyOfDemo() {
  const folder = tempFolder();
  cpSync(join(PROJECT_ROOT, 'demo'), folder, {
    recursive: true,
    filter: (path) => basename(path) !== 'dist' && basename(path) !== 'public',
  });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(PROJECT_ROOT, join(folder, 'node_modules/jade-vfs'), 'junction');
  for (const name of ['fengari', 'three']) {
    symlinkSync(join(PROJECT_ROOT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
  }
  return folder;
}

const textOf = (page, id) => page.locator(`#${id}`).textContent();
const shows = (page, id, text) =>
  page.locator(`#${id}`, { hasText: text }).waitFor({ state: 'attached', timeout: 60_000 });

/** The colour of the sky in the top left corner, read just after a frame is drawn. */
const skyOf = (page) =>
  page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const pen = new OffscreenCanvas(1, 1).getContext('2d');
    pen.drawImage(document.querySelector('canvas'), 0, 0);
    const [red, green, blue] = pen.getImageData(0, 0, 1, 1).data;
    return { red, green, blue };
  });

function drop(page, name, bytes) {
  return page.evaluate(
    ([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, [...bytes]],
  );
}

describeInBrowser('the demo', () => {
  const browser = useBrowser();
  let demo;
  beforeAll(() => (demo = copyOfDemo()));

  describe('as a release on a static host', () => {
    let files;
    beforeAll(() => {
      execFileSync(process.execPath, [VITE, 'build'], { cwd: demo, stdio: 'pipe' });
      const folder = join(demo, 'dist');
      const names = readdirSync(folder, { recursive: true }).filter((name) => name.includes('.'));
      files = Object.fromEntries(
        names.map((name) => [name.replaceAll('\\', '/'), readFileSync(join(folder, name))]),
      );
    });

    async function openGame() {
      const host = await startHost(files);
      host.bend = (serve, { url }) =>
        serve({ headers: { 'Content-Type': TYPES[url.split('.').pop()] ?? null } });
      const page = await browser.newPage(host.url('index.html'), WINDOW);
      await shows(page, 'prompt', 'Steer');
      return page;
    }

    test('it has an encrypted archive for each folder, and no loose asset', async () => {
      const names = Object.keys(files);
      const archives = names.filter((name) => name.endsWith('.jpak'));
      expect(archives.map((name) => /\/(\w+)-/.exec(name)[1]).sort()).toEqual(['art', 'base', 'inhouse']);
      for (const name of archives)
        expect((await failureOf(() => openStorage(join(demo, 'dist', name)))).code).toBe('ERR_VFS_SECRET');
      expect(names.filter((name) => /\.(lua|glsl|ini|wav|qb|voxels)$/.test(name))).toEqual([]);
    });

    test('it runs, scores with a sound, and keeps the high score across a reload', async () => {
      const page = await openGame();
      expect(await textOf(page, 'version')).toBe('Jade Lagoon 1.1');
      await page.evaluate(() => {
        const { start } = AudioBufferSourceNode.prototype;
        AudioBufferSourceNode.prototype.start = function () {
          window.secondsPlayed = this.buffer.duration;
          start.call(this);
        };
      });
      await page.keyboard.down('ArrowUp');
      await shows(page, 'score', /[1-9]/);
      await page.keyboard.up('ArrowUp');
      expect(await page.evaluate('secondsPlayed')).toBeGreaterThan(0.3);
      // The save lands some time after the catch, so a second tab looks until it is there.
      const other = await page.context().newPage();
      await until(async () => {
        await other.goto(page.url());
        await shows(other, 'prompt', 'Steer');
        return (await textOf(other, 'best')) !== '0';
      });
      await other.close();
      await page.reload();
      await shows(page, 'prompt', 'Steer');
      expect(await textOf(page, 'score')).toBe('0');
      expect(Number(await textOf(page, 'best'))).toBeGreaterThanOrEqual(10);
    });

    test('a dropped mod changes the rules and the look, until it is removed', async () => {
      const page = await openGame();
      expect((await skyOf(page)).red).toBeGreaterThan(150);
      await drop(page, 'winter.zip', files['winter.zip']);
      await shows(page, 'message', 'fallen stars');
      await until(async () => (await skyOf(page)).red < 120);
      await page.keyboard.down('ArrowUp');
      await shows(page, 'score', /[1-9]/);
      expect(Number(await textOf(page, 'score')) % 25).toBe(0);
      await page.click('#show-mods');
      await page.click('#mod-list .remove');
      await shows(page, 'message', 'Gather jade');
    });

    test('the mods screen says why a mod is left out, and switches and orders mods for good', async () => {
      const page = await openGame();
      const titles = async () =>
        (await page.locator('#mod-list .title').allTextContents()).map((text) => text.trim());
      const mod = (manifest, name) =>
        packed(
          new MemorySource({
            'mod.json': JSON.stringify(manifest),
            'Config/settings.ini': readFileSync(join(demo, 'Base/Config/settings.ini'), 'utf8').replace(
              'Jade Lagoon',
              name,
            ),
          }),
          { format: 'zip' },
        );
      await drop(
        page,
        'frost.zip',
        await mod({ title: '<b>Frost</b>', dependencies: { winter: '^1' } }, 'Frost Bay'),
      );
      await page.getByRole('dialog').getByText('It needs "winter" ^1, which is not installed').waitFor();
      await drop(page, 'winter.zip', files['winter.zip']);
      await shows(page, 'headline', 'Frost Bay');
      await drop(page, 'bay.zip', await mod({}, 'Zen Bay'));
      await shows(page, 'headline', 'Zen Bay');
      expect(await titles()).toEqual(['Winter night 1.0.0', '<b>Frost</b>', 'bay.zip']);
      await page.locator('#mod-list .earlier').last().click();
      await shows(page, 'headline', 'Frost Bay');
      await page.getByLabel('Winter night').click();
      await shows(page, 'mod-list', '"winter.zip" is disabled');
      await shows(page, 'headline', 'Zen Bay');
      expect(await page.evaluate('document.activeElement.parentElement.textContent')).toContain('Winter');

      await page.keyboard.press('ArrowUp', { delay: 500 });
      expect(await textOf(page, 'prompt')).toContain('Steer');
      await page.reload();
      await shows(page, 'headline', 'Zen Bay');
      await page.click('#show-mods');
      expect(await titles()).toEqual(['Winter night 1.0.0', 'bay.zip', '<b>Frost</b>']);
      await page.getByLabel('Winter night').click();
      await shows(page, 'headline', 'Frost Bay');
    });

    test('a mod that is broken or no mod at all is explained, and its scripts have no io or os', async () => {
      const page = await openGame();
      await drop(page, 'notes.txt', Buffer.from('not an archive'));
      await shows(page, 'notice', 'Cannot install "notes.txt"');
      const session = await page.context().newCDPSession(page);
      const data = { items: [], files: [join(demo, 'mods/Winter')], dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', { type, x: 200, y: 100, data });
      await shows(page, 'notice', '"Winter" is a folder');
      const script = { 'My mod/Scripts/rules.lua': '\nerror(("<b>%s %s</b>"):format(io, os))' };
      await drop(page, 'wrapped.zip', await packed(new MemorySource(script), { format: 'zip' }));
      await shows(page, 'notice', 'Scripts:rules.lua:2: <b>nil nil</b>');
      await page.keyboard.down('ArrowUp');
      await shows(page, 'score', /[1-9]/);
    });
  });

  test('in development, edits to settings, scripts and an included shader appear live', async () => {
    const server = spawn(process.execPath, [VITE, '--host', '127.0.0.1', '--port', '0'], {
      cwd: demo,
      env: { ...process.env, NO_COLOR: '1' },
    });
    const exited = once(server, 'exit');
    let output = '';
    for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (output += chunk));
    const edit = (path, from, to) =>
      writeFileSync(join(demo, path), readFileSync(join(demo, path), 'utf8').replace(from, to));
    try {
      await until(() => /http:.*\n/.test(output) || server.exitCode !== null);
      expect(output).toContain('ready');
      const page = await browser.newPage(/http:[\w./:]+/.exec(output)[0], WINDOW);
      await shows(page, 'prompt', 'Steer');
      await page.evaluate('window.neverReloaded = true');

      edit('Base/Config/settings.ini', 'Jade Lagoon', 'Edited Bay');
      await shows(page, 'headline', 'Edited Bay');
      edit('Base/Scripts/lagoon/scoring.lua', 'Gather jade', 'Gather shells');
      await shows(page, 'message', 'Gather shells');
      edit(
        'InHouse/Shaders/common.glsl',
        'return mix(color, sun,',
        'return vec3(0, 1, 0) + 0.0 * mix(color, sun,',
      );
      await until(async () => (await skyOf(page)).red === 0);
      expect(await skyOf(page)).toEqual({ red: 0, green: 255, blue: 0 });
      edit('InHouse/Shaders/common.glsl', /^/, '\nnonsense here;\n');
      await shows(page, 'notice', "Shaders:common.glsl:2: 'nonsense'");
      expect(await skyOf(page)).toEqual({ red: 0, green: 255, blue: 0 });
      edit('InHouse/Shaders/common.glsl', '\nnonsense here;\n', '');
      edit('Base/Config/settings.ini', 'Edited Bay', 'Mended Bay');
      await shows(page, 'headline', 'Mended Bay');
      expect(await textOf(page, 'notice')).toBe('');
      edit('Base/Models/gem.mesh.lua', '"ccw"', '"sideways"');
      await shows(page, 'notice', 'Models:gem.mesh.lua:3: "winding"');

      edit('Base/Config/settings.ini', 'seconds = 60', 'seconds = 1');
      await shows(page, 'seconds', /^1$/);
      await page.keyboard.down('ArrowDown');
      await shows(page, 'prompt', 'Press Space');
      await page.keyboard.up('ArrowDown');
      await page.keyboard.press('Space');
      await shows(page, 'prompt', 'Steer');
      expect(await page.evaluate('neverReloaded')).toBe(true);
    } finally {
      server.kill();
      await exited;
    }
  });
});
