/* global engine, pixi, held */
import { BLUE, YELLOW, png } from '../../browser/game-assets.js';
import { describeWithNginx } from '../../support/browser.js';
import { GREEN, SVG, dds, ktx2, sheet } from './art.js';
import { packageFile, useEngineSite } from './engine-site.js';
import { RED, coloursOf, expectLoosePixels, testAsEveryEngine } from './every-engine.js';

describeWithNginx('jade-vfs/pixi', () => {
  const game = useEngineSite('pixi');
  testAsEveryEngine('pixi', game);

  test('draws the pixels of the loose file where they are premultiplied already', async () => {
    await game.open();
    await expectLoosePixels(game, { alphaMode: 'premultiplied-alpha' });
  });

  test('draws the pixels of the loose file where bitmaps are turned off', async () => {
    await (await game.open()).evaluate(() => pixi.Assets.setPreferences({ preferCreateImageBitmap: false }));
    await expectLoosePixels(game);
    expect(await game.page.evaluate(`pixi.Assets.get('alpha.png').source.resource.tagName`)).toBe('IMG');
  });

  test('loads every kind of file in one bundle, with progress, and unloads it', async () => {
    const page = await game.open();
    const result = await page.evaluate(async () => {
      const { Assets } = pixi;
      Assets.addBundle('all', {
        sheet: 'Sprites:sheet.json',
        compressed: 'sprites/compressed.json',
        tiny: 'fonts/tiny.xml',
        wide: 'fonts/wide.ttf',
        sharp: 'green@2x.png',
        film: { src: 'green.webm', data: { muted: true } },
        notes: 'notes.txt',
        rules: 'rules.json',
      });
      const progress = [];
      const all = await Assets.loadBundle('all', (part) => progress.push(part));
      const pen = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { font: '10px Wide' });
      const textures = [all.sheet.textures.jump, all.compressed.textures.idle, all.tiny.chars.A.texture];
      const found = {
        progress,
        colours: textures.map((texture) => engine.draw(texture).slice(0, 4)),
        widths: [Math.round(pen.measureText('A').width), all.sharp.width, all.film.width],
        data: [all.notes, all.rules],
        forHtmlText: (await pixi.getFontCss(['Wide'])).includes('data:font/ttf;base64,AAEA'),
      };
      const sources = [...textures, all.film].map(({ source }) => source);
      await Assets.unloadBundle('all');
      return {
        ...found,
        left: [held.urls.size, document.fonts.size, sources.filter((one) => !one.destroyed).length],
      };
    });
    expect(result).toEqual({
      progress: [1, 2, 3, 4, 5, 6, 7, 8].map((count) => count / 8),
      colours: [BLUE, GREEN, BLUE],
      widths: [30, 1, 16],
      data: ['Café', { lives: 3 }],
      forHtmlText: true,
      left: [0, 0, 0],
    });
    expect(game.fetched()).toEqual([]);
  });

  test('a basePath still leads to the source after pushState', async () => {
    const page = await game.open();
    await page.evaluate(async () => {
      await pixi.Assets.init({ basePath: '/game/' });
      history.pushState(null, '', '/game/rooms/1');
    });
    expect([await coloursOf(page, 'green@2x.png'), game.fetched()]).toEqual([[GREEN], []]);
  });

  test('a failure follows the strategy that the game chose', async () => {
    const page = await game.open();
    const result = await page.evaluate(async () => {
      const failed = [];
      const onError = (error, { src }) => failed.push([src, error.code]);
      const all = await pixi.Assets.load(['damaged.png', 'alpha.png'], { strategy: 'skip', onError });
      return [failed, all['alpha.png'].width];
    });
    expect(result).toEqual([[['damaged.png', 'ERR_VFS_CORRUPT']], 4]);
  });

  test('SVG and compressed textures load, and follow their files', async () => {
    const page = await game.open();
    expect(await coloursOf(page, 'green.svg', 'green.dds', 'green.ktx')).toEqual([GREEN, GREEN, GREEN]);
    await game.edit({ 'green.svg': SVG.replace('lime', 'red'), 'green.dds': dds(0x001f) });
    await game.untilDrawn(`pixi.Assets.get('green.svg')`, RED);
    await game.untilDrawn(`pixi.Assets.get('green.dds')`, BLUE);
    expect([game.fetched(), await page.evaluate('held.urls.size')]).toEqual([[], 0]);
  });

  test('a KTX2 texture goes through the transcoder, and follows its file', async () => {
    for (const name of ['libktx.js', 'libktx.wasm'])
      game.site.write({ [name]: packageFile(`pixi.js/transcoders/ktx/${name}`) });
    const page = await game.open();
    await page.evaluate(async () => void (await engine.load('green.ktx2')));
    await game.untilDrawn(`pixi.Assets.get('green.ktx2')`, GREEN);
    await game.edit({ 'green.ktx2': ktx2(BLUE) });
    await game.untilDrawn(`pixi.Assets.get('green.ktx2')`, BLUE);
    expect([game.fetched(), await page.evaluate('held.urls.size')]).toEqual([[], 0]);
  });

  test('sprites that the game never touches again show a moved frame and a new size', async () => {
    const page = await game.open();
    await page.evaluate(async () => {
      const { textures } = await pixi.Assets.load('sprites/sheet.json');
      const hull = new pixi.Sprite({ texture: await pixi.Assets.load('textures/hull paint.png'), x: 1 });
      const group = new pixi.Container({ isRenderGroup: true, children: [hull] });
      window.stage = new pixi.Container({ children: [new pixi.Sprite(textures.jump), group] });
    });
    const untilRow = (...colours) =>
      page.waitForFunction(`String(show(stage).slice(0, ${colours.length * 4})) === '${colours}'`);
    await untilRow(BLUE, RED);
    await game.edit({ 'sprites/sheet.json': sheet({ idle: 1, jump: 0 }) });
    await untilRow(RED, RED);
    await game.edit({ 'textures/hull paint.png': png(GREEN, YELLOW, BLUE) });
    await untilRow(RED, GREEN, YELLOW, BLUE);
  });

  test('frames follow a sheet that is packed again', async () => {
    const page = await game.open();
    await page.evaluate(async () => {
      window.sheet = await pixi.Assets.load('sprites/sheet.json');
      engine.draw((window.jump = window.sheet.textures.jump));
    });
    await game.edit({
      'sprites/sheet.png': png(RED, RED, YELLOW, GREEN),
      'sprites/sheet.json': sheet({ idle: 0, fall: 2, jump: 3 }),
    });
    await game.untilDrawn('jump', GREEN);
    await game.untilDrawn('sheet.textures.fall', YELLOW);
  });
});
