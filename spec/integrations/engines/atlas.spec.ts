/* global engine, vfs, MemorySource, openStorage, pixi, run, game, scene */
import { diff, openStorage as open } from '../../../index.js';
import { BLUE, GAME_FILES, YELLOW, png } from '../../browser/game-assets.js';
import { describeWithNginx, useBrowser } from '../../support/browser.js';
import { useSite } from '../../support/site.js';
import { GREEN, noisePng } from './art.js';
import { atlasArchive, spritePng } from './atlas-site.js';
import { RED, coloursOf } from './every-engine.js';

describeWithNginx('sprites in an atlas', () => {
  const browser = useBrowser();
  const site = useSite();
  const NOISY = ['units/a.png', 'units/b.png', 'units/framed.png', 'units/c@2x.png', 'units/gamma.png'];
  let earlier;

  async function openPage(engine, query = '') {
    earlier = site.requests().length;
    const page = await browser.newPage(`${site.url}${engine}.html${query}`);
    await page.waitForFunction('window.engine');
    return page;
  }
  const fetched = () =>
    site
      .requests()
      .slice(earlier)
      .map(({ path }) => path)
      .filter((path) => /\.(png|json)$/.test(path));
  const mount = (page, name, options = { top: true }) =>
    page.evaluate(
      async ([name, options]) => void vfs.mount(await openStorage(name), { name, ...options }),
      [name, options],
    );
  const untilDrawn = (page, colour) =>
    page.waitForFunction(`String(engine.draw(hero).slice(0, 4)) === '${colour}'`);

  beforeAll(async () => {
    for (const engine of ['pixi', 'phaser', 'three']) {
      const script = `import { engine } from './spec/integrations/engines/pages/${engine}.js';`;
      await site.addPage(engine, `${script} window.engine = engine;`);
    }
    const files = {
      ...GAME_FILES,
      // Phaser repeats a file whose sides are powers of two, which then bleeds from its own other edge.
      'units/a.png': await spritePng(3, 3, 1),
      'units/b.png': await spritePng(3, 1, 2),
      'units/c@2x.png': await spritePng(6, 2, 3),
      'units/framed.png': await spritePng(3, 3, 4, 2),
      'units/gamma.png': noisePng({ more: { gAMA: Buffer.from([0, 1, 0, 0]) } }),
      'units/hero.png': png(RED),
      'units/strip.png': png(GREEN, BLUE),
      'de/units/hero.png': png(BLUE),
    };
    const [base, next] = [
      await atlasArchive(files),
      await atlasArchive({ ...files, 'units/hero.png': png(GREEN, GREEN) }),
    ];
    await diff(await open(base), await open(next), `${site.folder}/patch.jpak`);
    site.write({
      'game.jpak': base,
      'trimmed.jpak': await atlasArchive(files, { trim: true, joinFolders: true, format: 'png' }),
      'mod.jpak': await atlasArchive({ 'units/hero.png': png(YELLOW) }),
      'units/hero.png': png(YELLOW),
      'units/online.png': png(YELLOW),
      ...Object.fromEntries(NOISY.map((path) => [`loose/${path}`, files[path]])),
    });
  });

  describe.each(['pixi', 'phaser'])('in %s', (name) => {
    // Chromium premultiplies a WebP with other rounding.
    // When smoothed, a place on a page is rounded otherwise than one in a small texture. Bleeding would show far more.
    test.each([
      ['game.jpak', '', 1],
      ['game.jpak', '?smooth', 3],
      ['trimmed.jpak', '', 0],
      ['trimmed.jpak', '?smooth', 3],
    ])('those of %s%s look as their files do, scaled too', async (archive, query, slack) => {
      const page = await openPage(name, query);
      await mount(page, archive);
      const drawAll = (folder) =>
        page.evaluate(
          async ([paths, folder]) => {
            const drawn = [];
            for (const path of paths) {
              const texture = await engine.load(folder + path);
              drawn.push(
                engine.sizeOf(texture).map((side) => side * 10),
                engine.draw(texture),
              );
            }
            return drawn.flat();
          },
          [NOISY, folder],
        );
      const [packed, requests, loose] = [await drawAll(''), fetched(), await drawAll('loose/')];
      expect(requests).toEqual([]);
      expect(Math.max(...packed.map((value, at) => Math.abs(value - loose[at])))).toBeLessThanOrEqual(slack);
      expect(new Set(loose).size).toBeGreaterThan(50);
    });

    test('they share a page, which is freed with the last of them', async () => {
      const page = await openPage(name);
      const result = await page.evaluate(async () => {
        const [hero, strip] = [await engine.load('UNITS/Hero.png'), await engine.load('units/strip.png')];
        const isShared = engine.imageOf(hero) === engine.imageOf(strip);
        const { source } = hero;
        await engine.unload('UNITS/Hero.png');
        const colour = engine.draw(strip).slice(0, 4);
        await engine.unload('units/strip.png');
        return [isShared, colour, engine.imageOf({ source })];
      });
      expect(result).toEqual([true, GREEN, null]);
      expect(await coloursOf(page, 'units/hero.png')).toEqual([RED]);
    });

    test('one follows a patch, a mod of one file, a mod with an atlas, and a language', async () => {
      const page = await openPage(name);
      await page.evaluate(async () => engine.draw((window.hero = await engine.load('units/hero.png'))));
      await mount(page, 'patch.jpak');
      await untilDrawn(page, GREEN);
      expect(await page.evaluate('engine.widthOf(hero)')).toBe(2);
      await page.evaluate(
        (bytes) =>
          void vfs.mount(new MemorySource({ 'units/hero.png': new Uint8Array(bytes) }, { name: 'File' }), {
            top: true,
          }),
        [...png(BLUE)],
      );
      await untilDrawn(page, BLUE);
      await mount(page, 'mod.jpak');
      await untilDrawn(page, YELLOW);
      expect(await coloursOf(page, 'units/strip.png')).toEqual([GREEN]);
      await page.evaluate(() => ['mod.jpak', 'File', 'patch.jpak'].forEach((name) => vfs.unmount(name)));
      await untilDrawn(page, RED);
      await mount(page, 'game.jpak', { top: true, from: 'de', name: 'German' });
      await untilDrawn(page, BLUE);
      expect([await page.evaluate('warnings'), fetched()]).toEqual([[], []]);
    });

    test('only what no atlas has goes to the network', async () => {
      const page = await openPage(name);
      expect(await coloursOf(page, 'units/online.png', 'Sprites:sheet.png')).toEqual([YELLOW, RED]);
      await page.evaluate(async () => {
        for (const path of vfs.getFiles('units/_atlas', { pattern: '*.webp' }))
          await vfs.writeFile(path, 'damaged');
      });
      expect(await coloursOf(page, 'units/hero.png')).toEqual([
        expect.stringMatching(/_atlas.*is not an image/),
      ]);
      expect(fetched()).toEqual(['/units/online.png']);
    });
  });

  test('in PixiJS, the image of a sheet and one with settings of its own are cut out', async () => {
    const page = await openPage('pixi');
    await mount(page, 'trimmed.jpak');
    const result = await page.evaluate(async () => {
      const { textures } = await pixi.Assets.load('sprites/sheet.json');
      const { source } = await engine.load('units/framed.png', { addressMode: 'repeat' });
      const refusal = await pixi.DOMAdapter.get()
        .fetch('units/hero.png')
        .catch((error) => error.message);
      return [engine.draw(textures.jump).slice(0, 4), source.width, source.addressMode, refusal];
    });
    expect(result).toEqual([
      BLUE,
      9,
      'repeat',
      expect.stringMatching(/sprite in the atlas "_atlas\/.*joined/),
    ]);
  });

  test.each(['', '?canvas'])(
    'in Phaser%s, grids, sheets and tile sets count from their own corner',
    async (query) => {
      const page = await openPage('phaser', query);
      const result = await page.evaluate(async () => {
        await run((load) => {
          load.spritesheet('grid', 'units/strip.png', { frameWidth: 1, frameHeight: 1 });
          load.atlas('sheet', 'sprites/sheet.png', 'sprites/sheet.json');
          load
            .image('tiles', 'units/strip.png')
            .image('cut', 'units/strip.png')
            .image('hero', 'units/hero.png');
        });
        const { textures } = game;
        const map = scene.make.tilemap({ data: [[1]], tileWidth: 1, tileHeight: 1 });
        const frames = [
          textures.getFrame('grid', 1),
          textures.getFrame('sheet', 'jump'),
          textures.get('cut').add('right', 0, 1, 0, 1, 1),
          textures.getFrame('hero'),
        ];
        const refusal = await run((load) => load.binary('raw', 'units/hero.png')).catch(
          (error) => error.message,
        );
        return [
          frames.map((frame) => engine.draw(frame).slice(0, 4)),
          map.addTilesetImage('tiles').texCoordinates,
          refusal,
        ];
      });
      expect(result).toEqual([
        [BLUE, BLUE, BLUE, RED],
        [
          { x: 0, y: 0 },
          { x: 1, y: 0 },
        ],
        expect.stringContaining('sprite in the atlas'),
      ]);
      expect(fetched()).toEqual([]);
    },
  );

  test('three.js is told which atlas has the sprite, and does not ask the network for it', async () => {
    const page = await openPage('three');
    expect(await coloursOf(page, 'units/hero.png', 'units/online.png')).toEqual([
      expect.stringMatching(/sprite in the atlas "units\/_atlas\/a\.\w+\.webp"/),
      YELLOW,
    ]);
    expect(fetched()).toEqual(['/units/online.png']);
  });
});
