// A page with a cache, in Chromium on a slow link: what it fetches, what a read waits for, and how fast the cache reads.
import { randomBytes } from 'node:crypto';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { MemorySource, openStorage, pack } from '../../dist/esm/index.js';
import { LINK } from '../engines/section.mjs';
import { startSlowSite } from '../engines/slow-site.mjs';
import { benchFile, figure, filesIn, medians, printTable, printTargets, shuffled } from '../measure.mjs';
import { edited } from '../updates/edited.mjs';
import { startHost } from '../updates/host.mjs';

const PARTS = { partSize: 4 * 2 ** 20 };

/** Files that are asked for together, against their stored bytes and 2 kB each, and against `downloadSize`. */
async function askedTargets(folder, host) {
  const all = filesIn(folder);
  const choices = {
    'every other file': all.filter((_, at) => at % 2 === 0),
    'a random tenth': shuffled(all).slice(0, all.length / 10),
    'all .ogg files': all.filter((path) => path.endsWith('.ogg')),
  };
  const targets = [];
  for (const [title, paths] of Object.entries(choices).filter(([, some]) => some.length > 0)) {
    const game = await openStorage(host.url('game.jpak'));
    const details = await Promise.all(paths.map((path) => game.details(path, { hash: false })));
    const stored = details.reduce((sum, { storedSize }) => sum + storedSize, 0);
    const said = await game.downloadSize(paths);
    const { bytes, requests } = await host.count(async () => {
      for await (const file of game.readFiles(paths)) void file;
    });
    await game.close();
    targets.push(
      [
        `Fetched for ${title}, of ${figure(stored / 1000)} kB`,
        bytes / 1000,
        'at most',
        Math.round(0.0011 * stored + 2 * paths.length),
        'kB',
      ],
      ['Its requests', requests, 'at most', paths.length, ''],
      ['The error of `downloadSize`', 100 * Math.abs(said / bytes - 1), 'at most', 10, '%'],
    );
  }
  return targets;
}

async function pageTargets({ folder, rounds }, root, visit) {
  const dlc = Object.fromEntries(
    Array.from({ length: 100 }, (_, at) => [`dlc/${at}.bin`, randomBytes(100_000)]),
  );
  await pack(
    new MemorySource({ ...dlc, 'dlc/z.bin': 'ok', 'end/z.bin': randomBytes(200_000) }),
    join(root, 'dlc.jpak'),
  );
  const waitOn = async (link) =>
    (await visit(['readDuringPrefetch', 'dlc.jpak', 'dlc/z.bin'], link)).waited / 1000;
  const waits = { shared: await waitOn('shared'), queued: await waitOn('queued') };

  await visit(['prefetch', 'game.jpak']);
  const [ours, bare] = [[], []];
  for (let round = 0; round < rounds; round++) {
    ours.push(await visit(['readAll', 'game.jpak']));
    bare.push(await visit(['readBare', 'game.jpak']));
  }
  const files = shuffled(filesIn(folder));
  await pack(edited(folder, files.slice(0, files.length / 100)), join(root, 'game.jpak'), PARTS);
  const visits = {
    'A later visit': medians(ours),
    'The first after 1% changed': await visit(['readAll', 'game.jpak']),
  };
  const [later, first] = Object.values(visits);
  printTable(
    'Reading all of a cached game in a page',
    ['', 'Opening, ms', 'In all, ms'],
    [
      ...Object.entries(visits).map(([name, { opening, time }]) => [name, figure(opening), figure(time)]),
      ['Bare IndexedDB', '', figure(medians(bare).time)],
    ],
  );
  return [
    ['A 2-byte read during a 10 MB `prefetch` waits for', waits.shared, 'at most', 256, 'kB'],
    ['The same where the link queues all that the host sends', waits.queued, 'at most', 256, 'kB'],
    ['The first visit after a release, against a later one', first.time / later.time, 'at most', 1.3],
    ['Reading all, against bare IndexedDB', later.time / medians(bare).time, 'at most', 1.5],
  ];
}

export async function benchPage(job) {
  const home = join(job.scratch, 'page');
  const root = join(home, 'site');
  mkdirSync(root, { recursive: true });
  await pack(job.folder, join(root, 'game.jpak'), PARTS);
  await build({
    entryPoints: [benchFile('page/page.mjs')],
    outdir: root,
    bundle: true,
    splitting: true,
    format: 'esm',
  });
  const html = '<!doctype html><link rel="icon" href="data:,"><script type="module" src="page.js"></script>';
  writeFileSync(join(root, 'index.html'), html);
  const host = await startHost(root);
  const asked = await askedTargets(job.folder, host);

  const site = await startSlowSite(home, LINK, 'expires 1h;');
  const browser = await chromium.launchPersistentContext(join(home, 'profile'), {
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
  // The slow site's link is one queue without a bound. Chromium's own throttle shares the line among the requests.
  const visit = async (call, link = 'queued') => {
    const page = await browser.newPage();
    await page.goto(link === 'shared' ? host.url('index.html') : site.url);
    if (link === 'shared') {
      const conditions = {
        offline: false,
        latency: LINK.latency,
        downloadThroughput: LINK.bytesPerSecond,
        uploadThroughput: -1,
      };
      const devTools = await browser.newCDPSession(page);
      await devTools.send('Network.enable');
      await devTools.send('Network.emulateNetworkConditions', conditions);
    }
    return page
      .evaluate(([name, ...rest]) => globalThis.jobs[name](...rest), call)
      .finally(() => page.close());
  };
  try {
    printTargets('A page with a cache: targets', [...asked, ...(await pageTargets(job, root, visit))]);
  } finally {
    await browser.close();
    await site.stop();
    host.close();
  }
}
