// What a publisher uploads.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage, pack, pull } from '../../dist/esm/index.js';
import { KEY, filesIn, shuffled } from '../measure.mjs';
import { edited } from './edited.mjs';

async function partTargets({ folder, site, host }) {
  const [head, options] = [join(site, 'parts.jpak'), { partSize: 2 ** 22, update: true }];
  const files = filesIn(folder);
  const path = files[files.length >> 1];
  await pack(folder, head, options);
  const { newParts } = await pack(edited(folder, [path]), head, options);
  host.ignoresRanges = true;
  const { requests } = await host.count(async () => {
    const source = await openStorage(host.url('parts.jpak'));
    await source.readFile(path).finally(() => source.close());
  });
  host.ignoresRanges = false;
  return [
    ['Parts to upload after one file changed', newParts.length, 'at most', 1, 'parts'],
    ['Parts fetched for one file, from a host without ranges', requests - 1, 'at most', 1, 'parts'],
  ];
}

/** Packs as a machine with no earlier output does. */
function cleanBuild({ scratch }, source, options) {
  rmSync(join(scratch, 'clean'), { recursive: true, force: true });
  return pack(source, join(scratch, 'clean/game.jpak'), { partSize: 2 ** 22, ...options });
}

async function repeatTargets(job) {
  const targets = [];
  for (const [name, secret] of Object.entries({ plain: undefined, 'under a key': KEY })) {
    const { parts } = await cleanBuild(job, job.folder, { secret });
    const counts = [];
    for (const path of shuffled(filesIn(job.folder)).slice(0, 3)) {
      const next = await cleanBuild(job, edited(job.folder, [path]), { secret });
      counts.push(next.parts.filter((part) => !parts.includes(part)).length);
    }
    const title = `New parts of ${parts.length} in a clean build after one file changed, ${name}`;
    targets.push([title, Math.max(...counts), 'at most', 2, 'parts']);
  }
  return targets;
}

async function previousTargets(job) {
  const { folder, scratch, site, host } = job;
  const [head, installed] = [join(site, 'live.jpak'), join(scratch, 'live/game.jpak')];
  const files = shuffled(filesIn(folder));
  const next = edited(folder, files.slice(0, Math.round(files.length / 100)));
  await pack(folder, head, { partSize: 2 ** 22 });
  await pull(head, installed);
  const { newParts } = await cleanBuild(job, next, { previous: host.url('live.jpak') });
  const upload = ['game.jpak', ...newParts].map((name) => statSync(join(scratch, 'clean', name)).size);
  await pack(next, head, { partSize: 2 ** 22, previous: join(scratch, 'clean/game.jpak') });
  host.ignoresRanges = true;
  const { bytes } = await host.count(() => pull(host.url('live.jpak'), installed));
  host.ignoresRanges = false;
  return [
    ['Upload with `previous`, after 1% changed', upload.reduce((a, b) => a + b) / 1e6, 'at most', 3.5, 'MB'],
    ['Its download, from a host without ranges', bytes / 1e6, 'at most', 3.5, 'MB'],
  ];
}

export const publishingTargets = async (job) => [
  ...(await partTargets(job)),
  ...(await repeatTargets(job)),
  ...(await previousTargets(job)),
];
