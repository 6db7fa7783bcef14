// What a save costs, beside the least that makes bytes durable.
import { join } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { benchFile, figure, interleave, printTable, printTargets, runJson } from '../measure.mjs';

/** With a profile, since a private window keeps IndexedDB in memory. */
async function inChromium(scratch) {
  const entryPoints = [benchFile('saves/page.js')];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    format: 'esm',
    write: false,
    tsconfigRaw: {},
  });
  const context = await chromium.launchPersistentContext(join(scratch, 'profile'), {
    executablePath: process.env.CHROMIUM_PATH ?? '/usr/bin/chromium',
  });
  try {
    await context.route('**', (route) => route.fulfill({ contentType: 'text/html', body: '' }));
    const page = await context.newPage();
    await page.goto('http://localhost/');
    await page.addScriptTag({ content: outputFiles[0].text, type: 'module' });
    await page.waitForFunction('window.measure');
    return await page.evaluate('measure()');
  } finally {
    await context.close();
  }
}

export async function benchSaves({ scratch, rounds }) {
  const run = () => runJson(process.execPath, [benchFile('saves/worker.mjs'), join(scratch, 'saves')]);
  const { disk } = interleave({ disk: run }, rounds);
  const page = await inChromium(scratch);
  const places = [
    ['A disk', disk],
    ['A disk, with deflate and AES', { file: disk.filteredFile, slot: disk.filteredSlot }],
    ['IndexedDB in Chromium', page],
  ];
  printTable(
    'Writing 1 MB, in milliseconds',
    ['Source', 'A bare durable write', '`writeFile`', '`save`'],
    places.map(([name, { bare, file, slot }]) => [
      name,
      bare ? figure(bare) : '',
      figure(file),
      figure(slot),
    ]),
  );
  console.log(`\nListing 1,000 slots takes ${figure(disk.list)} ms.`);
  console.log(
    `100 appends through filters take ${figure(disk.appends100)} ms, and 1,000 take ${figure(disk.appends1000)}.`,
  );
  printTargets('Saves', [
    ...places.flatMap(([name, { bare, file, slot }]) => [
      [`${name}: writeFile against a bare write`, file / bare, 'at most', 1.5],
      [`${name}: save against writeFile`, slot / file, 'at most', 2],
    ]),
    ['1,000 appends through filters against 100', disk.appends1000 / disk.appends100, 'at most', 12],
  ]);
}
