// Random changes to files and to a release's settings. After each release a player pulls it, and must get the model's files.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { generateSigningKeys, openStorage, pull } from '../../index.js';
import { expectGame, filesIn, startSite } from '../support/releases.js';
import { KEY, noise, tempFolder, writeTree } from '../support/trees.js';
import { PLAIN, startPackager } from './running-packager.js';

const STEPS = 40;
const NAMES = ['a.bin', 'b.bin', 'c/d.bin', 'c/e.bin'];
const OUTPUT = 'site/game.jpak';

test.each([1, 2, 3])('seed %i: what is measured, numbered and uploaded is what players get', async (seed) => {
  const { signingKey, publicKey } = await generateSigningKeys();
  const files = { 'world.bin': noise(90_000) };
  const root = tempFolder({ 'a.key': signingKey });
  writeTree(join(root, 'art'), files);
  const [{ call }, host] = await Promise.all([startPackager(root, 'art'), startSite()]);
  const dice = noise(10 * STEPS, seed).values();
  const pick = (list) => list[dice.next().value % list.length];
  const installed = join(root, 'player/game.jpak');
  const settings = { ...PLAIN, output: OUTPUT, partSize: 50_000, keyFile: 'a.key' };
  const secret = seed === 3 ? KEY : undefined;
  let [release, written] = [0, 10];

  async function publish() {
    const request = { ...settings, encrypt: !!secret, secret, release: pick([release + 1, undefined]) };
    if (release === 0) request.release = 1;
    const cost = release > 0 && (await call('estimate', { ...request, older: installed })).result;
    const { result, failure } = await call('build', request);
    expect(failure).toBeUndefined();
    expect(result.release).toBe(++release);
    expect((await call('nextRelease', settings)).result.release).toBe(release + 1);

    const site = filesIn(join(root, 'site'));
    const uploaded = Object.keys(site).filter((name) => name !== 'game.jpak' && !(name in host.files));
    expect([...(result.newParts ?? [])].sort()).toEqual(uploaded.sort());
    expect(result.upload.size).toBe(Buffer.concat(Object.values(site)).length);

    const hasRanges = pick([true, false]);
    const bend = (serve) => serve(hasRanges ? {} : { range: '' });
    Object.assign(host, { files: site, headers: { ETag: `"${release}"` }, bend });
    const { downloaded } = await pull(host.url('game.jpak'), installed, {
      secret,
      publicKey,
      onWarning() {},
    });
    if (cost)
      expect(Math.abs(cost[hasRanges ? 'withRanges' : 'withoutRanges'] - downloaded)).toBeLessThan(100);
    await using game = await openStorage(installed, { secret });
    await expectGame(game, files);
  }
  const moves = {
    publish,
    write() {
      const name = pick(NAMES);
      writeTree(join(root, 'art'), { [name]: (files[name] = noise(pick([2000, 30_000]), written++)) });
    },
    remove() {
      const name = pick(NAMES);
      delete files[name];
      rmSync(join(root, 'art', name), { force: true });
    },
    split: () =>
      Object.assign(
        settings,
        pick([
          { partSize: 50_000, keep: pick([1, 2]) },
          { partSize: undefined, keep: undefined },
        ]),
      ),
    deltas: () => (settings.deltaFrom = pick([[OUTPUT], []])),
  };

  for (let step = 0; step < STEPS; step++) await moves[pick(['write', ...Object.keys(moves)])]();
  await publish();
});
