/* global engine, three, attach, detach, vfs, renderer, DDSLoader, GLTFLoader, HDRLoader, KTX2Loader */
import { BLUE, TRIANGLE, png } from '../../browser/game-assets.js';
import { describeWithNginx } from '../../support/browser.js';
import { GREEN, dds, hdr } from './art.js';
import { packageFile, useEngineSite } from './engine-site.js';
import { RED, coloursOf, expectLoosePixels, testAsEveryEngine } from './every-engine.js';

describeWithNginx('jade-vfs/three', () => {
  const game = useEngineSite('three');
  testAsEveryEngine('three', game);

  test('ObjectLoader gets the images that a scene names', async () => {
    const page = await game.open();
    await game.edit({
      'textures/scene.json': JSON.stringify({
        metadata: { type: 'Object' },
        images: [{ uuid: 'image', url: 'hull paint.png' }],
        textures: [{ uuid: 'wall', image: 'image', colorSpace: 'srgb' }],
        object: { type: 'Scene', background: 'wall' },
      }),
    });
    const colour = await page.evaluate(async () => {
      const scene = await new Promise((resolve) =>
        new three.ObjectLoader().load('textures/scene.json', resolve),
      );
      return engine.draw(scene.background).slice(0, 4);
    });
    expect([colour, game.fetched()]).toEqual([RED, []]);
  });

  test('draws the pixels of the loose file where flipY and premultiplyAlpha are set after the load', async () => {
    await game.open();
    await expectLoosePixels(game, { flipY: false, premultiplyAlpha: true });
  });

  test.each([undefined, { imageOrientation: 'flipY', premultiplyAlpha: 'premultiply' }])(
    'a bitmap has the pixels of the loose file, with the options %j',
    async (options) => {
      const page = await game.open();
      await page.evaluate(() => {
        engine.load = async (url, options) => {
          const loader = new three.ImageBitmapLoader();
          return new three.CanvasTexture(await loader.setOptions(options ?? loader.options).loadAsync(url));
        };
      });
      await expectLoosePixels(game, options);
    },
  );

  test.each(['models/ship.gltf', 'Models:ship.gltf'])(
    '%s finds its buffer and its texture, which follows its file',
    async (url) => {
      const page = await game.open();
      const corners = await page.evaluate(async (url) => {
        const { geometry, material } = (await new GLTFLoader().loadAsync(url)).scene.children[0];
        window.maps = [
          material.map,
          Object.assign(material.map.clone(), { wrapS: three.ClampToEdgeWrapping }),
        ];
        return [...geometry.attributes.position.array];
      }, url);
      expect([corners, game.fetched()]).toEqual([TRIANGLE, []]);
      for (const map of ['maps[0]', 'maps[1]']) await game.untilDrawn(map, RED);
      await game.edit({ 'textures/hull paint.png': png(GREEN, GREEN, GREEN) });
      for (const map of ['maps[0]', 'maps[1]']) await game.untilDrawn(map, GREEN);
    },
  );

  test('loads every kind of file', async () => {
    const page = await game.open();
    expect(await coloursOf(page, 'green.svg')).toEqual([GREEN]);
    const result = await page.evaluate(async () => {
      const file = (url, type) =>
        new three.FileLoader().setResponseType(type).setMimeType('text/xml').loadAsync(url);
      window.cube = await new three.CubeTextureLoader()
        .setPath('sprites/')
        .loadAsync(Array(6).fill('sheet.png'));
      return [
        engine.draw(await new DDSLoader().loadAsync('green.dds')).slice(0, 4),
        (await new three.AudioLoader().loadAsync('beep.wav')).duration.toFixed(2),
        await file('notes.txt', ''),
        await file('rules.json', 'json'),
        (await file('fonts/tiny.xml', 'document')).documentElement.tagName,
        (await file('green.svg', 'blob')).type,
      ];
    });
    expect(result).toEqual([GREEN, '0.10', 'Café', { lives: 3 }, 'font', 'image/svg+xml']);
    await game.edit({ 'sprites/sheet.png': png(BLUE) });
    await page.waitForFunction('cube.images.every(({ width }) => width === 1)');
    expect(game.fetched()).toEqual([]);
  });

  test('compressed and HDR textures follow their files, and the manager reports no new load', async () => {
    const page = await game.open();
    await game.edit({ 'sky.hdr': hdr(RED, 1) });
    await page.evaluate(async () => {
      window.textures = [
        await new DDSLoader().loadAsync('green.dds'),
        await new HDRLoader().loadAsync('sky.hdr'),
      ];
      three.DefaultLoadingManager.onStart = (url) => window.warnings.push(url);
    });
    await game.untilDrawn('textures[0]', GREEN);
    await game.untilDrawn('textures[1]', RED);
    await game.edit({ 'green.dds': dds(0x001f), 'sky.hdr': hdr(BLUE, 2) });
    for (const index of [0, 1]) await game.untilDrawn(`textures[${index}]`, BLUE);
    expect(await page.evaluate('[textures[1].width, warnings]')).toEqual([2, []]);
  });

  test('KTX2 loads with a transcoder that is in the source too', async () => {
    const page = await game.open();
    for (const name of ['basis_transcoder.js', 'basis_transcoder.wasm'])
      await game.edit({ [`basis/${name}`]: packageFile(`three/examples/jsm/libs/basis/${name}`) });
    await page.evaluate(async () => {
      window.texture = await new KTX2Loader()
        .setTranscoderPath('basis/')
        .detectSupport(renderer)
        .loadAsync('green.ktx2');
    });
    await game.untilDrawn('texture', GREEN);
    expect(game.site.requests().filter(({ path }) => /basis|ktx2/.test(path))).toEqual([]);
  });

  test('only the given manager is served, and it tells of files as it does of loose ones', async () => {
    const page = await game.open();
    await page.evaluate(() => detach());
    const eventsIn = (folder, bad) =>
      page.evaluate(
        async ([folder, bad]) => {
          const told = [];
          const tell =
            (name) =>
            (url, ...counts) =>
              told.push([name, url?.replace(folder, '').replace(bad, 'bad'), ...counts].join());
          const manager = new three.LoadingManager(tell('load'), tell('progress'), tell('error'));
          manager.setURLModifier((url) => folder + url).onStart = tell('start');
          const undo = attach(vfs, manager);
          const loads = [
            [three.TextureLoader, 'alpha.png'],
            [three.FileLoader, 'notes.txt'],
            [three.ImageBitmapLoader, 'alpha.png'],
            [three.FileLoader, bad],
          ];
          for (const [Loader, url] of loads) {
            await new Loader(manager)
              .loadAsync(url, ({ loaded, total }) => told.push(`${loaded} of ${total}`))
              .catch(() => {});
            await new Promise((resolve) => setTimeout(resolve));
          }
          told.push(
            await new three.FileLoader().loadAsync('notes.txt').catch(({ response }) => response.status),
          );
          undo();
          return told;
        },
        [folder, bad],
      );
    const told = await eventsIn('./', 'damaged.png');
    expect(told).toEqual(expect.arrayContaining(['8 of 8', 'progress,alpha.png,3,3', 'error,bad', 404]));
    expect(told).toEqual(await eventsIn('loose/', 'missing.bin'));
  });

  test('abort() on a loader or its manager ends a load', async () => {
    const page = await game.open();
    const names = await page.evaluate(() =>
      Promise.all(
        [new three.FileLoader(), new three.ImageBitmapLoader()].map((loader, index) => {
          const loading = loader.loadAsync('large.png');
          (index === 0 ? loader : loader.manager).abort();
          return loading.catch(({ name }) => name);
        }),
      ),
    );
    expect(names).toEqual(['AbortError', 'AbortError']);
  });

  test('with the Cache on, a file is read once, and again after an edit', async () => {
    const page = await game.open();
    const reads = await page.evaluate(async () => {
      three.Cache.enabled = true;
      const paths = [];
      vfs.onRead(({ path }) => paths.push(path));
      const load = () => engine.load('green@2x.png');
      window.textures = [...(await Promise.all([load(), load()])), await load()];
      return paths;
    });
    expect(reads).toEqual(['green@2x.png']);
    await game.edit({ 'green@2x.png': png(BLUE) });
    for (const index of [0, 1, 2]) await game.untilDrawn(`textures[${index}]`, BLUE);
    expect(await coloursOf(page, 'green@2x.png')).toEqual([BLUE]);
  });

  test('detaching leaves three.js as it was', async () => {
    const page = await game.open();
    const same = await page.evaluate(() => {
      const { FileLoader, ImageLoader, ImageBitmapLoader, LoaderUtils, Texture } = three;
      const members = () => [
        ...[FileLoader, ImageLoader, ImageBitmapLoader].map(({ prototype }) => prototype.load),
        LoaderUtils.extractUrlBase,
        Object.getOwnPropertyDescriptor(Texture.prototype, 'needsUpdate').set,
      ];
      detach();
      const before = members();
      attach(vfs)();
      return members().every((member, index) => member === before[index]);
    });
    expect(same).toBe(true);
  });
});
