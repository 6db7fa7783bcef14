// The examples of docs/engines.md, run as they stand, each followed by a look at what the engine got.
import { MemorySource } from '../../index.js';
import { describeWithNginx, useBrowser } from '../support/browser.js';
import { exampleFrom, useSite } from '../support/site.js';
import { KEY, noise, packed } from '../support/trees.js';
import { BLUE, GAME_FILES, YELLOW, TRIANGLE, png, wav } from './game-assets.js';

const example = (heading) => exampleFrom('engines.md', heading);

const PRELUDE = `
  const GAME_KEY = '${KEY}';
  addEventListener('error', ({ message }) => (window.result = { failed: message }));
  function pixelOf(image, x = 0) {
    const context = new OffscreenCanvas(4, 4).getContext('2d');
    context.drawImage(image, 0, 0);
    return [...context.getImageData(x, 0, 1, 1).data];
  }
  ${example('Mounting')}`;

const ENGINES = {
  'three.js': {
    expected: { corners: TRIANGLE, pixel: YELLOW },
    look: `
      import { OrthographicCamera, WebGLRenderer } from 'three';
      const renderer = new WebGLRenderer();
      renderer.setSize(4, 4);
      renderer.render(gltf.scene, new OrthographicCamera(-1, 1, 1, -1, -1, 1));
      const corners = [...gltf.scene.children[0].geometry.attributes.position.array];
      window.result = { corners, pixel: pixelOf(renderer.domElement) };`,
  },
  PixiJS: {
    expected: { frames: ['idle', 'jump'], pixel: BLUE },
    look: `
      const { source, frame } = sheet.textures.jump;
      window.result = { frames: Object.keys(sheet.textures), pixel: pixelOf(source.resource, frame.x) };`,
  },
  Phaser: {
    expected: { pixel: YELLOW },
    look: `
      function create() {
        window.result = { pixel: pixelOf(this.textures.get('hull').getSourceImage()) };
      }`,
    start: `
      import * as Phaser from 'phaser';
      new Phaser.Game({ type: Phaser.CANVAS, audio: { noAudio: true }, scene: { preload, create } });`,
  },
};

describeWithNginx('engines load from an encrypted .jpak with a mod above it', () => {
  const browser = useBrowser();
  const site = useSite();
  const music = wav(noise(96_000 * 300));

  beforeAll(async () =>
    site.write({
      'game.jpak': await packed(new MemorySource({ ...GAME_FILES, 'theme.wav': music }), { secret: KEY }),
      'mod.jpak': await packed(new MemorySource({ 'TEXTURES/Hull Paint.png': png(YELLOW) })),
    }),
  );

  const resultOf = async (frame) =>
    (await frame.waitForFunction('window.result', null, { timeout: 0 })).jsonValue();

  describe.each(Object.keys(ENGINES))('%s', (engine) => {
    const { look, start = '', expected } = ENGINES[engine];
    const script = (route, recipe) =>
      [PRELUDE, example(route), example(`${engine} ${recipe}`), look, start].join('\n');

    test('through the Service Worker, on a first visit', async () => {
      await site.addPage('worker', script('Through a Service Worker', 'through the worker'));
      expect(await resultOf(await browser.newPage(`${site.url}worker.html`))).toEqual(expected);
    });

    test.each([
      ['attach', [PRELUDE, example(`${engine} with attach`), look].join('\n')],
      ['object URLs', script('Through object URLs', 'with object URLs')],
    ])("with %s, in another site's frame", async (_, text) => {
      await site.addPage('framed', text);
      site.write({ 'portal.html': `<iframe src="${site.otherUrl}framed.html"></iframe>` });
      const page = await browser.newPage(`${site.url}portal.html`);
      expect(await resultOf(page.frames()[1])).toEqual(expected);
    });
  });

  test('<audio> seeks, and plays on from there without the file being downloaded', async () => {
    await site.addPage('audio', `${PRELUDE} ${example('Through a Service Worker')} window.result = url;`);
    const earlier = site.requests().length;
    const page = await browser.newPage(`${site.url}audio.html`);
    const answers = [];
    page.on('response', (response) => response.url().endsWith('.wav') && answers.push(response));
    const played = await page.evaluate(
      async (url) => {
        const audio = Object.assign(new Audio(), {
          preload: 'metadata',
          muted: true,
          src: `${url}theme.wav`,
        });
        const next = (type) =>
          new Promise((resolve, reject) => Object.assign(audio, { [type]: resolve, onerror: reject }));
        await next('onloadedmetadata');
        audio.currentTime = 280;
        await next('onseeked');
        await audio.play();
        while (audio.currentTime < 280.1) await next('ontimeupdate');
        audio.pause();
        return [audio.duration, audio.played.start(0)];
      },
      await resultOf(page),
    );
    expect(played).toEqual([300, 280]);
    expect(answers.map((answer) => answer.status())).toEqual(answers.map(() => 206));
    const starts = answers.map((answer) => Number(/\d+/.exec(answer.headers()['content-range'])));
    expect(Math.max(...starts)).toBeGreaterThan(music.length * 0.9);
    const fetched = site
      .requests()
      .slice(earlier)
      .filter(({ path }) => path === '/game.jpak');
    expect(fetched.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThan(music.length * 0.75);
  });
});
