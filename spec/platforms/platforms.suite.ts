// Runs the jobs of jobs/ through the built package, on each platform that is installed. JADE_VFS_PLATFORMS picks some.
import { findProgram } from '../support/browser.js';
import { EVERYWHERE } from './jobs/everywhere.js';
import { IN_PAGE } from './jobs/in-page.js';
import { ON_DISK } from './jobs/on-disk.js';
import { PACKAGER } from './jobs/packager.js';
import { PACKAGER_IMPORT } from './jobs/packager-import.js';
import { RELEASES } from './jobs/releases.js';
import { SAVES, SLOTS } from './jobs/saves.js';
import { WATCHING } from './jobs/watching.js';
import { BROWSERS } from './runners/browsers.js';
import { RUNTIMES } from './runners/runtimes.js';
import { buildSite } from './runners/site.js';

const BEYOND_WINE = { 'renames by letter case alone': 'leaves such a name as it was, for any program' };

const ALL = { ...RUNTIMES, ...BROWSERS };
const chosen = process.env.JADE_VFS_PLATFORMS?.split(',') ?? Object.keys(ALL);
const missingFor = (platform) => {
  if (!ALL[platform])
    throw new Error(`There is no platform "${platform}", only ${Object.keys(ALL).join(', ')}.`);
  return ALL[platform].needs.filter((need) => !process.env[need] && !findProgram(need));
};
const platforms = chosen.filter((platform) => missingFor(platform).length === 0);

for (const platform of chosen.filter((one) => !platforms.includes(one)))
  (process.env.CI ? test : test.skip)(`${platform} needs ${missingFor(platform).join(' and ')}`, () =>
    expect(missingFor(platform)).toEqual([]),
  );

describe('a game', () => {
  let site;
  beforeAll(async () => {
    [site] = await Promise.all([buildSite(), ...platforms.map((platform) => ALL[platform].start())]);
  });
  afterAll(() => Promise.all(platforms.map((platform) => ALL[platform].stop())));

  // The jobs run in order, each on all its platforms at once. One that is a list has a restart between its steps.
  for (const [jobs, runners] of [
    [{ ...EVERYWHERE, ...RELEASES, ...SLOTS }, ALL],
    [{ ...ON_DISK, ...WATCHING }, RUNTIMES],
    [{ ...IN_PAGE, ...SAVES, ...PACKAGER, ...PACKAGER_IMPORT }, BROWSERS],
  ]) {
    describe.each(Object.entries(jobs))('%s', (name, job) => {
      for (const platform of platforms.filter((one) => one in runners)) {
        const reason = platform === 'wine' && BEYOND_WINE[name];
        const run = () =>
          ALL[platform].run({ name, platform, platforms, ...site.keys }, [job].flat().length, site);
        if (reason) test.skip(`on wine, which ${reason}`, run);
        else test.concurrent(`on ${platform}`, run);
      }
    });
  }
});
