/* global jade */
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describeWithNginx, useBrowser } from '../support/browser.js';
import { buildGame, sprite } from '../support/remote-game.js';
import { exampleFrom, useSite } from '../support/site.js';

const HOSTS = {
  documented: exampleFrom('http.md', 'Hosting'),
  reticent: 'add_header Access-Control-Allow-Origin *;',
  compressing: 'add_header Access-Control-Allow-Origin *; gzip on; gzip_types *;',
  rangeless: 'add_header Access-Control-Allow-Origin *; max_ranges 0;',
  closed: '',
};

describeWithNginx('nginx on another origin', () => {
  const browser = useBrowser();
  const site = useSite(
    Object.entries(HOSTS)
      .map(([name, settings]) => `location /${name}/ { ${settings} }`)
      .join('\n'),
  );
  let game;

  beforeAll(async () => {
    game = await buildGame({ sprites: 600 });
    for (const name of Object.keys(HOSTS)) site.write({ [`${name}/game.jpak`]: game.archive });
  });

  const mount = (page, host) =>
    page.evaluate(async (url) => {
      window.game = await jade.openStorage(url, { retries: 0 });
    }, `${site.otherUrl}${host}/game.jpak`);

  test.each([
    ['documented', 3],
    ['reticent', 4],
    ['compressing', 4],
    ['rangeless', 1],
  ])('a %s host gives 500 files in %d requests, with no preflight', async (host, most) => {
    const page = await browser.newPage(site.url);
    await mount(page, host);
    const paths = Array.from({ length: 500 }, (_, number) => sprite(number));
    const lasts = await page.evaluate(
      (paths) => Promise.all(paths.map(async (path) => (await window.game.readFile(path)).at(-1))),
      paths,
    );
    expect(lasts).toEqual(paths.map((path) => game.files[path].at(-1)));
    const requests = site.requests().filter(({ path }) => path.startsWith(`/${host}/`));
    expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(['GET']));
    expect(requests.length).toBeLessThanOrEqual(most);
  });

  test('a host without CORS headers gets an error that names them', async () => {
    await expect(mount(await browser.newPage(site.url), 'closed')).rejects.toThrow('CORS');
  });

  test('a redeployment in mid-game is ERR_VFS_CHANGED, and the new build then mounts', async () => {
    const page = await browser.newPage(site.url);
    await mount(page, 'documented');
    site.write({ next: (await buildGame({ sprites: 601 })).archive });
    renameSync(join(site.folder, 'next'), join(site.folder, 'documented/game.jpak'));
    expect(await page.evaluate(`game.readFile('${sprite(9)}').catch((error) => error.code)`)).toBe(
      'ERR_VFS_CHANGED',
    );
    await mount(page, 'documented');
    expect(await page.evaluate(`game.readFile('${sprite(600)}').then((bytes) => bytes.length)`)).toBe(3000);
  });
});
