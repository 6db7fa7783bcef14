/* global engine, game, scene, run, held, vfs */
import { BLUE, YELLOW, png } from '../../browser/game-assets.js';
import { describeWithNginx } from '../../support/browser.js';
import { GREEN, SVG, sheet } from './art.js';
import { useEngineSite } from './engine-site.js';
import { RED, expectLoosePixels, testAsEveryEngine } from './every-engine.js';

const TILED_MAP = {
  orientation: 'orthogonal',
  ...{ width: 2, height: 1, tilewidth: 1, tileheight: 1 },
  layers: [{ type: 'tilelayer', name: 'ground', width: 2, height: 1, x: 0, y: 0, data: [2, 1] }],
  tilesets: [
    {
      name: 'tiles',
      firstgid: 1,
      image: 'sheet.png',
      imagewidth: 2,
      imageheight: 1,
      tilewidth: 1,
      tileheight: 1,
    },
  ],
};

describeWithNginx('jade-vfs/phaser', () => {
  const site = useEngineSite('phaser');
  testAsEveryEngine('phaser', site);

  test('draws the pixels of the loose file on a 2D canvas, and with images loaded as elements', async () => {
    await site.open('?canvas&image-element');
    await expectLoosePixels(site);
  });

  test('loads every kind of file', async () => {
    const page = await site.open();
    await site.edit({
      'map.tmj': JSON.stringify(TILED_MAP),
      'many.json': JSON.stringify({
        textures: [{ image: 'sheet.png', frames: [{ filename: 'b', frame: { x: 1, y: 0, w: 1, h: 1 } }] }],
      }),
      'pack.json': JSON.stringify({
        level: { path: 'textures', files: [{ type: 'image', key: 'hull', url: 'hull paint.png' }] },
      }),
    });
    const result = await page.evaluate(async () => {
      await run((load) =>
        load
          .atlas('atlas', 'Sprites:sheet.png', 'Sprites:sheet.json')
          .multiatlas('many', 'many.json', 'sprites')
          .spritesheet('strip', ['sprites/sheet.png', 'green@2x.png'], { frameWidth: 1 })
          .pack('pack', 'pack.json')
          .svg('svg', 'green.svg')
          .texture('ktx', { S3TC: { type: 'KTX', textureURL: 'green.ktx' } })
          .bitmapFont('tiny', 'sprites/sheet.png', 'fonts/tiny.xml')
          .font('Wide', 'fonts/wide.ttf')
          .tilemapTiledJSON('map', 'map.tmj')
          .audio('beep', ['beep.unknown', 'beep.wav'])
          .binary('ship', 'models/ship.bin', Float32Array)
          .text('notes', 'notes.txt')
          .json('rules')
          .json('given', { lives: 9 }),
      );
      const frames = [['atlas', 'jump'], ['many', 'b'], ['strip', 1], ['hull'], ['svg'], ['ktx']];
      const pen = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { font: '10px Wide' });
      const { cache, textures } = game;
      return {
        colours: frames.map((frame) => engine.draw(textures.getFrame(...frame)).slice(0, 4)),
        normalMaps: textures.get('strip').dataSource.length,
        widths: [Math.round(pen.measureText('A').width), scene.add.bitmapText(0, 0, 'tiny', 'AA').width],
        tiles: scene.make.tilemap({ key: 'map' }).layers[0].data[0].map(({ index }) => index),
        sound: cache.audio.get('beep').duration.toFixed(2),
        data: [
          cache.binary.get('ship').length,
          cache.text.get('notes'),
          cache.json.get('rules'),
          cache.json.get('given'),
        ],
        urls: held.urls.size,
      };
    });
    expect(result).toEqual({
      colours: [BLUE, BLUE, BLUE, RED, GREEN, GREEN],
      normalMaps: 1,
      widths: [30, 2],
      tiles: [2, 1],
      sound: '0.10',
      data: [15, 'Café', { lives: 3 }, { lives: 9 }],
      urls: 0,
    });
    expect(site.fetched()).toEqual([]);
  });

  test('video and <audio> play from object URLs, until they leave the cache or the game ends', async () => {
    const page = await site.open('?audio-element');
    const result = await page.evaluate(async () => {
      await run((load) => load.audio('broken', 'broken.wav')).catch(() => {});
      await run((load) => load.video('film', 'green.webm', true).audio('beep', 'beep.wav'));
      const film = scene.add.video(0, 0, 'film').play(true);
      await new Promise((resolve) => film.once('created', resolve));
      const found = [film.width, game.cache.audio.get('beep')[0].duration, held.urls.size];
      film.destroy();
      game.cache.video.remove('film');
      found.push(held.urls.size);
      await engine.load('alpha.png');
      await new Promise((resolve) => (game.events.once('destroy', resolve), game.destroy(true)));
      return [...found, held.urls.size, held.watchers];
    });
    expect([result, site.fetched()]).toEqual([[16, 0.1, 2, 1, 0, 0], []]);
  });

  test('the loader tells of files as it does of loose ones', async () => {
    const page = await site.open();
    const eventsIn = (folder, bad) =>
      page.evaluate(
        async ([folder, bad]) => {
          const told = [];
          const names = [
            'start',
            'progress',
            'fileprogress',
            'load',
            'loaderror',
            'filecomplete',
            'complete',
          ];
          for (const name of names)
            scene.load.on(name, (first, second) =>
              told.push([name, first?.key ?? first, second].filter((part) => typeof part !== 'object')),
            );
          await run((load) => load.image('a', `${folder}alpha.png`));
          await run((load) => load.text('b', `${folder}notes.txt`));
          await run((load) => load.binary('c', folder + bad)).catch(() => {});
          names.forEach((name) => scene.load.off(name));
          game.textures.remove('a');
          game.cache.text.remove('b');
          // A server's page about a missing file has progress of its own.
          return told.map(String).filter((line) => line !== 'fileprogress,c,1');
        },
        [folder, bad],
      );
    const told = await eventsIn('', 'damaged.png');
    expect(told).toEqual(expect.arrayContaining(['fileprogress,a,1', 'filecomplete,b,text', 'loaderror,c']));
    expect(told).toEqual(await eventsIn('loose/', 'missing.bin'));
  });

  test('all files are read at once, and a signal cancels them', async () => {
    const page = await site.open();
    const result = await page.evaluate(async () => {
      const control = new AbortController();
      let reads = 0;
      const readFile = vfs.readFile.bind(vfs);
      vfs.readFile = (...args) => (reads++, readFile(...args));
      const running = run((load) => {
        for (let count = 0; count < 100; count++)
          load.binary(`${count}`, 'large.png', undefined, { signal: control.signal });
      });
      const atOnce = reads;
      control.abort();
      return [atOnce, await running.catch(({ name }) => name), scene.load.totalFailed];
    });
    expect(result).toEqual([100, 'AbortError', 100]);
  });

  test('an SVG follows its file, at the size that the game asked for', async () => {
    const page = await site.open();
    await page.evaluate(() => run((load) => load.svg('icon', 'green.svg', { scale: 2 })));
    await site.untilDrawn(`game.textures.getFrame('icon')`, GREEN);
    await site.edit({ 'green.svg': SVG.replace('lime', 'red') });
    await site.untilDrawn(`game.textures.getFrame('icon')`, RED);
    expect(await page.evaluate(`game.textures.getFrame('icon').width`)).toBe(8);
  });

  test('frames follow an atlas that is packed again', async () => {
    const page = await site.open();
    await page.evaluate(async () => {
      await run((load) => load.atlas('atlas', 'sprites/sheet.png', 'sprites/sheet.json'));
      engine.draw((window.jump = game.textures.getFrame('atlas', 'jump')));
    });
    await site.edit({
      'sprites/sheet.png': png(RED, RED, YELLOW, GREEN),
      'sprites/sheet.json': sheet({ idle: 0, fall: 2, jump: 3 }),
    });
    await site.untilDrawn('jump', GREEN);
    await site.untilDrawn(`game.textures.getFrame('atlas', 'fall')`, YELLOW);
    expect(await page.evaluate('game.textures.getTextureKeys()')).toEqual(['atlas']);
  });
});
