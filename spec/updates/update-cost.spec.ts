import { join } from 'node:path';
import { openStorage, pull } from '../../index.js';
import { costOfUpdate } from '../../updates/update-cost.js';
import { inserted, startSite, version } from '../support/releases.js';
import { KEY, tempFolder } from '../support/trees.js';

test.each([
  ['one file', {}],
  ['parts', { partSize: 200_000 }],
  ['encrypted parts with deltas', { partSize: 200_000, update: true, secret: KEY }],
])('the cost of an update in %s is what pull fetches, with ranges and without', async (name, options) => {
  const site = await startSite();
  const { secret } = options;
  const [ranged, whole] = [tempFolder(), tempFolder()].map((folder) => join(folder, 'base.jpak'));
  await site.publish(version(1), options);
  for (const path of [ranged, whole]) await pull(site.head, path, { secret });
  const next = version(3, { 'world.dat': inserted(version(1)['world.dat'], 99_999) });
  await site.publish(next, { ...options, deltaFrom: name.includes('deltas') ? [site.head] : undefined });
  const sources = await Promise.all([ranged, site.head].map((path) => openStorage(path, { secret })));
  const cost = await costOfUpdate(...sources);
  await Promise.all(sources.map((source) => source.close()));

  const fetchedBy = async (path) =>
    (await pull(site.url('game.jpak'), path, { secret, onWarning() {} })).downloaded;
  expect(Math.abs(cost.withRanges - (await fetchedBy(ranged)))).toBeLessThan(100);
  site.bend = (serve) => serve({ range: '' });
  expect(Math.abs(cost.withoutRanges - (await fetchedBy(whole)))).toBeLessThan(100);
});
