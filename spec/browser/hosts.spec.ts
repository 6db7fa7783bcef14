/* global jade */
import { renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { MemorySource } from '../../index.js';
import { describeWithNginx, useBrowser } from '../support/browser.js';
import { buildGame, sprite } from '../support/remote-game.js';
import { exampleFrom, useSite } from '../support/site.js';
import { noise, packed } from '../support/trees.js';

const HOSTS = {
  documented: exampleFrom('browser.md', 'Hosting'),
  reticent: 'add_header Access-Control-Allow-Origin *;',
  compressing: 'add_header Access-Control-Allow-Origin *; gzip on; gzip_types *;',
  rangeless: 'add_header Access-Control-Allow-Origin *; max_ranges 0;',
  precompressed: 'add_header Access-Control-Allow-Origin *; add_header Content-Encoding gzip;',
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
    site.write({ 'precompressed/game.jpak': gzipSync(game.archive, { level: 1 }) });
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
    ['precompressed', 3],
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

  test('a precompressed archive is cached, and its replacement is noticed', async () => {
    const page = await browser.newPage(site.url);
    const visit = async (text, date) => {
      const path = 'precompressed/small.jpak';
      site.write({ [path]: gzipSync(await packed(new MemorySource({ text, filler: noise(50_000) }))) });
      utimesSync(join(site.folder, path), date, date);
      return page.evaluate(async (url) => {
        window.cache ??= new jade.HttpCache(new jade.MemorySource(), { maxBytes: 1e6 });
        const source = await jade.openStorage(url, { cache: window.cache, retries: 0 });
        return source.readFile('text', 'utf8').finally(() => source.close());
      }, site.otherUrl + path);
    };
    expect(await visit('old', 1000)).toBe('old');
    expect(await visit('new', 1000)).toBe('old');
    expect(await visit('new', 2000)).toBe('new');
  });

  test('a range that fails by chance does not lead to a whole download', async () => {
    const page = await browser.newPage(site.url);
    const result = await page.evaluate(
      async ([url, path]) => {
        const asked = [];
        let failures = 1;
        const send = async (url, init) => {
          asked.push(init.headers.Range ? 'range' : 'whole');
          if (init.headers.Range && failures-- > 0) throw new TypeError('Failed to fetch');
          return fetch(url, init);
        };
        const source = await jade.openStorage(url, { fetch: send });
        const opening = asked.splice(0).slice(0, 4);
        failures = 2;
        await source.readFile(path);
        return [opening, asked];
      },
      [`${site.otherUrl}documented/game.jpak`, sprite(300)],
    );
    expect(result).toEqual([
      ['range', 'whole', 'range', 'range'],
      ['range', 'range', 'range'],
    ]);
  });

  test('a host without CORS headers gets an error that names them', async () => {
    await expect(mount(await browser.newPage(site.url), 'closed')).rejects.toThrow('CORS');
  });

  test('a redeployment in mid-game fails only the files that it changed, and the new build then mounts', async () => {
    const page = await browser.newPage(site.url);
    await mount(page, 'documented');
    const changes = { [sprite(9)]: 'repainted', [sprite(600)]: noise(3000) };
    site.write({ next: await packed(new MemorySource({ ...game.files, ...changes })) });
    renameSync(join(site.folder, 'next'), join(site.folder, 'documented/game.jpak'));
    expect(await page.evaluate(`game.readFile('${sprite(9)}').catch((error) => error.code)`)).toBe(
      'ERR_VFS_CHANGED',
    );
    const kept = await page.evaluate(`game.readFile('${sprite(300)}').then((bytes) => [...bytes])`);
    expect(kept).toEqual([...game.files[sprite(300)]]);
    await mount(page, 'documented');
    expect(await page.evaluate(`game.readFile('${sprite(600)}').then((bytes) => bytes.length)`)).toBe(3000);
  });
});
