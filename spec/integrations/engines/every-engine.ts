// What `attach` does alike in all three engines. `engine` is each page's adapter.
/* global engine, vfs, held, warnings, detach, gc, MemorySource */
import { gzipSync } from 'node:zlib';
import { BLUE, YELLOW, png } from '../../browser/game-assets.js';
import { bundleForBrowser } from '../../support/browser.js';
import { tempFolder } from '../../support/trees.js';
import { GREEN } from './art.js';

export const RED = [255, 0, 0, 255];

/** Each URL's colour at the top left, or its error. */
export const coloursOf = (page, ...urls) =>
  page.evaluate(async (urls) => {
    const results = [];
    const colourOf = (texture) => engine.draw(texture).slice(0, 4);
    for (const url of urls) results.push(await engine.load(url).then(colourOf, (error) => `${error}`));
    return results;
  }, urls);

/** Expects each picture to be drawn as its loose file is. `settings` go to the adapter's `load`. */
export async function expectLoosePixels(game, settings) {
  const drawAll = (folder) =>
    game.page.evaluate(
      async ([names, folder, settings]) => {
        const drawn = {};
        for (const name of names)
          drawn[name] = engine.draw(await engine.load(folder + name, settings)).join();
        return drawn;
      },
      [game.pictures, folder, settings],
    );
  const fromArchive = await drawAll('');
  expect(game.fetched()).toEqual([]);
  expect(fromArchive).toEqual(await drawAll('loose/'));
  expect(new Set(Object.values(fromArchive)).size).toBeGreaterThanOrEqual(7);
}

export function testAsEveryEngine(name, game) {
  test('draws the pixels of the loose file, whatever its alpha, depth, gamma or orientation', async () => {
    await game.open();
    await expectLoosePixels(game);
  });

  test('finds a file by any URL that means it, and leaves the others to the network', async () => {
    const page = await game.open();
    const urls = [
      'Textures/Hull Paint.png',
      './models/../textures/hull%20paint.png?v=2',
      '/textures/hull paint.png',
      `${game.site.url}textures/hull paint.png`,
      'Sprites:sheet.png',
      'Models:../textures/hull paint.png',
    ];
    expect(await coloursOf(page, ...urls)).toEqual(urls.map(() => RED));
    const inline = `data:image/png;base64,${png(BLUE).toString('base64')}`;
    expect(await coloursOf(page, '100% é %231.png', inline, 'online.png')).toEqual([GREEN, BLUE, YELLOW]);
    expect(game.fetched()).toEqual(['/online.png']);
  });

  test('a damaged file is an error that names it, though the server has a good one', async () => {
    const [damaged, broken, after] = await coloursOf(
      await game.open(),
      'damaged.png',
      'broken.png',
      'green@2x.png',
    );
    expect(damaged).toMatch(/Cannot read "damaged.png".*damaged/s);
    expect(broken).toMatch(/"broken.png" is not an image/);
    expect([after, game.fetched()]).toEqual([GREEN, []]);
  });

  test('sources attach side by side, under a base too, and detach in any order', async () => {
    const page = await game.open();
    await page.evaluate(
      (bytes) => {
        const files = {
          'a.png': new Uint8Array(bytes),
          'b.png': new Uint8Array(bytes),
          'c.png': new Uint8Array(bytes),
        };
        window.detachOther = engine.attach(new MemorySource(files), { base: '/cdn/art' });
      },
      [...png(BLUE)],
    );
    expect(await coloursOf(page, '/cdn/art/a.png', 'green@2x.png')).toEqual([BLUE, GREEN]);
    await page.evaluate(() => (detach(), detach()));
    expect(await coloursOf(page, '/cdn/art/b.png', 'damaged.png')).toEqual([BLUE, YELLOW]);
    await page.evaluate('detachOther()');
    expect(await page.evaluate('held.watchers')).toBe(0);
  });

  test('refuses a promise of a source', async () => {
    const page = await game.open();
    await expect(page.evaluate(() => engine.attach(Promise.resolve(vfs)))).rejects.toThrow('await it');
  });

  test('a texture follows its file through a new size, a bad save, a removal and a mod', async () => {
    const page = await game.open();
    await page.evaluate(async () => engine.draw((window.hero = await engine.load('Sprites:sheet.png'))));
    await game.edit({ 'sprites/sheet.png': png(GREEN, BLUE) });
    await game.untilDrawn('hero', GREEN);
    await game.edit({ 'sprites/sheet.png': png(YELLOW, YELLOW, BLUE) });
    await game.untilDrawn('hero', YELLOW);
    expect(await page.evaluate('[engine.widthOf(hero), engine.draw(hero).slice(12, 16)]')).toEqual([3, BLUE]);
    await game.edit({ 'sprites/sheet.png': 'half saved' });
    await page.waitForFunction(() => warnings.some((warning) => warning.includes('is not an image')));
    await game.untilDrawn('hero', YELLOW);
    await page.evaluate(() => vfs.remove('sprites/sheet.png'));
    await game.untilDrawn('hero', RED);
    await page.evaluate(
      (bytes) =>
        void vfs.mount(new MemorySource({ 'sprites/sheet.png': new Uint8Array(bytes) }), { top: true }),
      [...png(BLUE)],
    );
    await game.untilDrawn('hero', BLUE);
  });

  test('with hotReload off, nothing is watched', async () => {
    const page = await game.open();
    await page.evaluate(() => (detach(), void engine.attach(vfs, { hotReload: false })));
    expect([await coloursOf(page, 'green@2x.png'), await page.evaluate('held.watchers')]).toEqual([
      [GREEN],
      0,
    ]);
  });

  test('after unloading, no image, watcher or object URL is left', async () => {
    const page = await game.open();
    const watched = await page.evaluate(async () => {
      const urls = ['alpha.png', 'large.png'];
      const textures = [];
      for (const url of urls) textures.push(await engine.load(url));
      await engine.load('damaged.png').catch(() => {});
      window.images = textures.map((texture) => new WeakRef(engine.imageOf(texture)));
      const { watchers } = held;
      for (const [index, url] of urls.entries()) await engine.unload(url, textures[index]);
      return watchers;
    });
    expect(watched).toBe(2);
    await page.waitForFunction(() => (gc(), held.watchers + held.urls.size === 0), null, { polling: 50 });
    expect(await page.evaluate('gc(), images.filter((image) => image.deref()).length')).toBe(0);
  });

  test('adds at most 7 kB gzipped to a page', async () => {
    const sizeOf = async (script) => {
      const settings = { minify: true, write: false, external: ['pixi.js', 'phaser', 'three'] };
      const { outputFiles } = await bundleForBrowser(script, tempFolder(), 'main', settings);
      return outputFiles.reduce((sum, { contents }) => sum + gzipSync(contents, { level: 9 }).length, 0);
    };
    const plain = `export { Vfs, openStorage } from 'jade-vfs';`;
    const added = (await sizeOf(`${plain} export * from 'jade-vfs/${name}';`)) - (await sizeOf(plain));
    expect(added).toBeLessThanOrEqual(7000);
  });
}
