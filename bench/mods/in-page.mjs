// The same mods in IndexedDB, in Chromium. Each measurement has a fresh page.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { benchFile, filesIn, medians } from '../measure.mjs';

const SCRIPT = `
  import { MemorySource, openIndexedDb, openMods } from '../../dist/web/index.js';
  import { timeMods } from './workload.mjs';
  window.fill = async (name, files) => {
    const store = await openIndexedDb(name);
    await Promise.all(files.map(([path, bytes]) => store.writeFile(path, Uint8Array.from(bytes))));
  };
  window.measure = async (name, order) => {
    await openMods(new MemorySource());
    return { time: await timeMods(openMods, () => openIndexedDb(name), order) };
  };`;

async function servePage() {
  const stdin = { contents: SCRIPT, resolveDir: benchFile('mods') };
  const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false });
  const server = createServer(({ url }, response) => {
    response.setHeader('Content-Type', url === '/' ? 'text/html' : 'text/javascript');
    response.end(url === '/' ? '<script type="module" src="main.js"></script>' : outputFiles[0].contents);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** Takes a list of { folder, order }, and gives a { time } for each. */
export async function timeInIndexedDb(sets, { scratch, rounds }) {
  const server = await servePage();
  const browser = await chromium.launchPersistentContext(join(scratch, 'mods-profile'), {
    executablePath:
      process.env.CHROMIUM_PATH ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const call = async (...parameters) => {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    return page
      .evaluate(([name, ...rest]) => globalThis[name](...rest), parameters)
      .finally(() => page.close());
  };
  try {
    for (const { folder } of sets)
      await call(
        'fill',
        folder,
        filesIn(folder).map((path) => [path, [...readFileSync(join(folder, path))]]),
      );
    const runs = sets.map(() => []);
    for (let round = 0; round < rounds; round++)
      for (const [at, { folder, order }] of sets.entries())
        runs[at].push(await call('measure', folder, order));
    return runs.map(medians);
  } finally {
    await browser.close();
    server.close();
  }
}
