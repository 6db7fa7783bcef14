// A game's second release through the Vite plugin: what the build, the upload and a returning player cost.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { LINK, chooseFiles } from '../engines/section.mjs';
import { startSlowSite } from '../engines/slow-site.mjs';
import { benchFile, figure, filesIn, printTable, printTargets, shuffled } from '../measure.mjs';

const PROJECT = {
  'package.json': '{ "name": "bench", "type": "module" }',
  'vite.config.js': `import jadeVfs from 'jade-vfs/vite'; export default { plugins: [jadeVfs('assets', { previous: process.env.SITE })] };`,
  'index.html': '<!doctype html><link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
  'main.js': `import { openVfs } from 'virtual:jade-vfs';
    window.play = async (paths) => {
      const start = performance.now();
      const vfs = await openVfs();
      const files = await Promise.all(paths.map((path) => vfs.readFile(path)));
      const milliseconds = performance.now() - start;
      await vfs.close();
      return { milliseconds, size: files.reduce((sum, { length }) => sum + length, 0) };
    };`,
};

const sizeOf = (folder, paths) => paths.reduce((sum, path) => sum + statSync(join(folder, path)).size, 0);
const onePercent = (paths) => shuffled(paths).slice(0, Math.ceil(paths.length / 100));

function writeProject(project, folder, paths) {
  mkdirSync(join(project, 'node_modules'), { recursive: true });
  symlinkSync(benchFile('..'), join(project, 'node_modules/jade-vfs'), 'junction');
  for (const [name, text] of Object.entries(PROJECT)) writeFileSync(join(project, name), text);
  for (const path of paths) cpSync(join(folder, path), join(project, 'assets', path));
}

/** Builds as on a clean machine, and uploads what the site lacks. */
function publish(project, site, buildsOnSite) {
  rmSync(join(project, 'node_modules/.vite'), { recursive: true, force: true });
  const env = { ...process.env, SITE: buildsOnSite ? site : '' };
  const start = performance.now();
  const vite = benchFile('../node_modules/vite/bin/vite.js');
  execFileSync(process.execPath, [vite, 'build', '--logLevel', 'error'], { cwd: project, env });
  const building = performance.now() - start;
  const [dist, there] = [join(project, 'dist'), new Set(filesIn(site))];
  const upload = filesIn(dist).filter((path) => !there.has(path) || !path.startsWith('assets/'));
  for (const path of upload) cpSync(join(dist, path), join(site, path));
  const parts = upload.filter((path) => path.endsWith('.bin')).length;
  return { building, uploaded: sizeOf(dist, upload), parts };
}

/** Starts the browser on a profile that lasts, and reads the files. */
async function visit(site, query, profile, { assets, played }) {
  const before = site.bytesSent();
  const browser = await chromium.launchPersistentContext(profile, {
    executablePath:
      process.env.CHROMIUM_PATH ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      ...[
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
        '--disable-quic',
      ],
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      `--ignore-certificate-errors-spki-list=${site.keyHash}`,
    ],
  });
  try {
    const page = await browser.newPage();
    await page.goto(site.url + query);
    const { milliseconds, size } = await page.evaluate((paths) => globalThis.play(paths), played);
    if (size !== sizeOf(assets, played)) throw new Error(`The page read ${size} bytes, which is wrong.`);
    return { milliseconds, bytes: site.bytesSent() - before };
  } finally {
    await browser.close();
  }
}

async function releaseTwice(home, folder, { paths, played, changed, hasRanges = true, previous }) {
  const [project, root, profile] = ['project', 'site', 'profile'].map((name) => join(home, name));
  const game = { assets: join(project, 'assets'), played };
  writeProject(project, folder, paths);
  mkdirSync(root);
  const site = await startSlowSite(home, LINK, `expires 1h; ${hasRanges ? '' : 'max_ranges 0;'}`);
  const steps = {};
  try {
    steps['First release'] = { ...publish(project, root), ...(await visit(site, '', profile, game)) };
    for (const path of changed) appendFileSync(join(game.assets, path), 'changed');
    // The query stands for the hour after which the browser would ask for the page again.
    steps[`After ${figure(changed.length)} changed`] = {
      ...publish(project, root, previous),
      ...(await visit(site, '?later', profile, game)),
    };
  } finally {
    await site.stop();
  }
  steps['With the host down'] = await visit(site, '?later', profile, game);
  rmSync(home, { recursive: true });
  return steps;
}

export async function benchVite({ folder, scratch }) {
  const sprites = chooseFiles(folder).sprites.map(({ path }) => path);
  if (sprites.length === 0) return console.log('\nThe folder has no sprites for a page to read.');
  const all = filesIn(folder);
  const isSprite = new Set(sprites);
  const others = all.filter((path) => !isSprite.has(path));
  const whole = { paths: all, played: all, changed: onePercent(all) };
  const targets = [];
  const measure = async (game, note = '') => {
    const name = `${figure(game.paths.length)} files, of which the page reads ${figure(game.played.length)}${note}`;
    const steps = await releaseTwice(join(scratch, 'releases'), folder, game);
    const rows = Object.entries(steps).map(([step, { building, uploaded, parts, bytes, milliseconds }]) => [
      step,
      ...[building, uploaded / 1000, parts, bytes / 1000, milliseconds].map((value) =>
        value >= 0 ? figure(value) : '',
      ),
    ]);
    const columns = ['', 'Build, ms', 'Upload, kB', 'New parts', 'Visit, kB', 'Visit, ms'];
    printTable(`Releases, once each: ${name}`, columns, rows);
    const [first, second, later] = Object.values(steps);
    targets.push([
      `${name}: a second visit's bytes, over the first's`,
      second.bytes / first.bytes,
      'at most',
      0.2,
    ]);
    return { ...second, slowdown: second.milliseconds / later.milliseconds };
  };
  await measure({ paths: sprites, played: sprites, changed: onePercent(sprites) });
  await measure({ paths: all, played: sprites, changed: [sprites, others].flatMap(onePercent) });
  const ranged = await measure(whole);
  const clean = await measure(
    { ...whole, changed: whole.changed.slice(0, 1), hasRanges: false },
    ', without ranges',
  );
  const built = await measure(
    { ...whole, hasRanges: false, previous: true },
    ', without ranges, with previous',
  );
  printTargets('Releases through Vite', [
    ...targets,
    ['The first visit after a release, over a later one', ranged.slowdown, 'at most', 1.3],
    ['Built clean, after one file changed', clean.parts, 'at most', 2, 'parts'],
    ['With previous, after 1% changed: upload', built.uploaded / 1e6, 'at most', 3.5, 'MB'],
    ['The same, without ranges: download', built.bytes / 1e6, 'at most', 3.5, 'MB'],
  ]);
}
