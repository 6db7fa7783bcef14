// KILLS=200 runs this for longer.
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage, pull } from '../../../index.js';
import { start } from '../../cli/command-line.js';
import { randomFrom } from '../../reliability/mutations.js';
import { expectGame, litterIn, startSite, version } from '../../support/releases.js';
import { noise, tempFolder } from '../../support/trees.js';

const KILLS = Number(process.env.KILLS ?? 12);

test(
  'a pull that is killed leaves one version whole, and the next fetches at most 8 MiB again',
  async () => {
    const site = await startSite();
    const versions = [version(1), version(50, { 'movie.bin': noise(24_000_000) })];
    const first = join(tempFolder(), 'first.jpak');
    const ids = [(await site.publish(versions[0])).contentId];
    copyFileSync(site.head, first);
    ids.push((await site.publish(versions[1], { partSize: 4_000_000 })).contentId);
    const folder = tempFolder();
    const path = join(folder, 'base.jpak');
    const url = site.url('game.jpak');

    /** Counts from the first request, since nothing is written before. Gives how long it ran from there. */
    async function run(killAfter) {
      rmSync(folder, { recursive: true });
      mkdirSync(folder);
      copyFileSync(first, path);
      site.reset();
      const { child, ended } = start(folder, `pull ${url} -o base.jpak`);
      let began, timer;
      site.bend = (serve) => {
        began ??= Date.now();
        if (killAfter !== undefined) timer ??= setTimeout(() => child.kill('SIGKILL'), killAfter);
        serve();
      };
      const { signal } = await ended;
      clearTimeout(timer);
      site.bend = undefined;
      return { lasted: Date.now() - began, wasKilled: signal !== null };
    }

    const { lasted } = await run();
    const needed = site.sent;
    const random = randomFrom(1);
    for (let killed = 0; killed < KILLS;) {
      if ((await run(random(lasted))).wasKilled) killed++;
      const source = await openStorage(path);
      await expectGame(source, versions[ids.indexOf(source.info.contentId)]).finally(() => source.close());
      expect(await pull(url, path)).toMatchObject({ contentId: ids[1] });
      expect(site.sent - needed).toBeLessThanOrEqual(8 * 2 ** 20);
      expect(litterIn(folder)).toEqual([]);
    }
  },
  120_000 + KILLS * 20_000,
);
