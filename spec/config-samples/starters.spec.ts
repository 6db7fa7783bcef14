// Each starter's whole life, with the package as `npm pack` makes it.
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { PROJECT_ROOT, describeWithNginx, useBrowser } from '../support/browser.js';
import { startNginx } from '../support/nginx.js';
import { noise, tempFolder, until, writeTree } from '../support/trees.js';
import { build, deploy, lend, useHost, useVite } from '../support/vite.js';
import { crc32, deflateSync } from 'node:zlib';

const WINDOW = { viewport: { width: 320, height: 240 } };
const [JADE, RED] = [
  [0, 200, 120],
  [220, 30, 30],
];
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** A square of one colour. */
function png(size, colour) {
  const number = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([number(data.length), body, number(crc32(body))]);
  };
  const row = [0, ...Array(size).fill(colour).flat()];
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([number(size), number(size), Buffer.from([8, 2, 0, 0, 0])])),
    chunk('IDAT', deflateSync(Buffer.from(Array(size).fill(row).flat()))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** Waits until the middle of the screen has this colour. */
function showsGem(page, colour) {
  const middle = async (shot) => {
    const pen = new OffscreenCanvas(1, 1).getContext('2d');
    pen.drawImage(await createImageBitmap(new Blob([Uint8Array.from(shot)])), 0, 0);
    return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  return until(async () => {
    const shot = await page.screenshot({ clip: { x: 160, y: 120, width: 1, height: 1 } });
    return (await page.evaluate(middle, [...shot])).every((value, at) => Math.abs(value - colour[at]) < 4);
  });
}

describeWithNginx('the Vite starters', () => {
  const browser = useBrowser();
  const startVite = useVite();
  let unpacked, site, host;

  beforeAll(async () => {
    const folder = tempFolder();
    execSync(`npm pack --ignore-scripts --loglevel=error --pack-destination "${folder}"`, {
      cwd: PROJECT_ROOT,
    });
    execFileSync('tar', ['-xzf', readdirSync(folder)[0]], { cwd: folder });
    unpacked = join(folder, 'package');
    site = tempFolder();
    // nginx's ETag has the time in whole seconds, which two releases here may share.
    host = await startNginx(site, 'location ~ \\.html$ { add_header Cache-Control no-store; }');
  });
  afterAll(() => host?.stop());

  /** The starter as the tarball has it. Its other packages are the checkout's, so that no registry is needed. */
  function install(name) {
    const project = tempFolder();
    const filter = (path) => !['node_modules', 'dist'].includes(basename(path));
    cpSync(join(unpacked, 'config-samples', name), project, { recursive: true, filter });
    cpSync(unpacked, join(project, 'node_modules/jade-vfs'), { recursive: true });
    const { dependencies, devDependencies } = readJson(project, 'package.json');
    lend(
      project,
      Object.keys({
        ...dependencies,
        ...devDependencies,
        ...readJson(unpacked, 'package.json').dependencies,
      }),
    );
    return project;
  }

  describe('vite-offline', () => {
    const own = useHost();

    test('offers the next release while it is played, and then starts on it offline', async () => {
      const project = install('vite-offline');
      await build(project);
      own.replace(project);
      const page = await browser.newPage(undefined, WINDOW);
      // Chromium looks for a new worker only when it has time to spare, and drawing in software can leave it none.
      await page.addInitScript(
        'requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 500)',
      );
      await page.goto(own.url);
      await page.getByText('Ready to play offline.').waitFor();
      await page.reload();
      await page.getByText('Ready to play offline.').waitFor();
      await showsGem(page, JADE);

      const script = readFileSync(join(project, 'main.js'), 'utf8').replace(
        'level.title',
        `level.title + ' 2'`,
      );
      writeTree(project, { 'assets/sprites/gem.png': png(96, RED), 'main.js': script });
      await build(project);
      own.replace(project);
      await page.reload();
      const restart = page.getByRole('button', { name: 'Restart to update' });
      await restart.waitFor();
      await showsGem(page, JADE);
      expect(await page.title()).toBe('A gem');

      await own.stop();
      await Promise.all([page.waitForEvent('load'), restart.click()]);
      await showsGem(page, RED);
      expect(await page.title()).toBe('A gem 2');
    });
  });

  describe.each(['vite-pixi', 'vite-phaser', 'vite-three'])('%s', (name) => {
    test('has at most five lines that are ours', () => {
      const lines = ['vite.config.js', 'main.js'].flatMap((file) =>
        readFileSync(join(unpacked, 'config-samples', name, file), 'utf8').split('\n'),
      );
      expect(lines.filter((line) => /jade|vfs|attach/i.test(line))).toHaveLength(5);
    });

    test('in development, an edit changes the texture without a reload', async () => {
      const project = install(name);
      const vite = await startVite(project);
      const page = await browser.newPage(undefined, WINDOW);
      let loads = 0;
      page.on('request', (request) => (loads += Number(request.isNavigationRequest())));
      await page.goto(vite.url);
      await showsGem(page, JADE);
      writeTree(project, { 'assets/sprites/gem.png': png(96, RED) });
      await showsGem(page, RED);
      expect([await page.title(), loads]).toEqual(['A gem', 1]);
    });

    test("a build runs from nginx, its next release fetches only what changed, and it runs in another site's frame", async () => {
      const project = install(name);
      // A level that is much larger than all else, so that fetching it again would show.
      const level = { title: 'A gem', spin: 1, tiles: Buffer.from(noise(300_000)).toString('base64') };
      writeTree(project, { 'assets/levels/first.json': JSON.stringify(level) });
      const page = await browser.newPage(undefined, WINDOW);
      const release = async (folder, colour) => {
        await build(project);
        deploy(project, join(site, name, folder));
        const before = host.requests().length;
        await page.goto(`${host.url}${name}/${folder}/index.html`);
        await showsGem(page, colour);
        expect(await page.title()).toBe('A gem');
        const requests = host.requests().slice(before);
        expect(requests.filter(({ path, status }) => status >= 400 || /\.(png|json)$/.test(path))).toEqual(
          [],
        );
        return requests
          .filter(({ path }) => /\.(jpak|bin)$/.test(path))
          .reduce((sum, { bytes }) => sum + bytes, 0);
      };
      expect(await release('1', JADE)).toBeGreaterThan(300_000);
      writeTree(project, { 'assets/sprites/gem.png': png(96, RED) });
      // At another address, as a portal gives each upload.
      expect(await release('2', RED)).toBeLessThan(30_000);

      const frame = `<iframe src="${host.otherUrl}${name}/2/index.html" width="320" height="240" style="border: 0">`;
      writeTree(site, { [`${name}/portal.html`]: `<body style="margin: 0">${frame}</iframe>` });
      await page.goto(`${host.url}${name}/portal.html`);
      await showsGem(page, RED);
    });
  });
});
