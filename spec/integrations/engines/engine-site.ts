import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MemorySource } from '../../../index.js';
import { GAME_FILES, YELLOW, png, wav } from '../../browser/game-assets.js';
import { PROJECT_ROOT, useBrowser } from '../../support/browser.js';
import { useSite } from '../../support/site.js';
import { noise, packed } from '../../support/trees.js';
import { BITMAP_FONT, GREEN, SVG, dds, film, font, ktx, ktx2, noisePng, pictures, sheet } from './art.js';

export const packageFile = (path) => readFileSync(join(PROJECT_ROOT, 'node_modules', path));

/** A site with an engine's page from pages/, a game in game.jpak, and the same files in loose/. Call it in a `describe`. */
export function useEngineSite(engine) {
  const browser = useBrowser(['--js-flags=--expose-gc']);
  const site = useSite('location /loose/ { types { image/svg+xml svg; } }');
  let earlier = 0;
  const game = {
    site,
    browser,
    pictures: [],
    page: undefined,
    async open(query = '') {
      earlier = site.requests().length;
      game.page = await browser.newPage(`${site.url}game.html${query}`);
      await game.page.waitForFunction('window.engine');
      return game.page;
    },
    /** What the page has asked the server for, besides its script and the archive. */
    fetched: () =>
      site
        .requests()
        .slice(earlier)
        .map(({ path }) => path)
        .filter((path) => !/\.(html|js|wasm|jpak)$/.test(path)),
    /** Saves files in the page, as an editor would. */
    edit: (files) =>
      game.page.evaluate(
        (entries) =>
          Promise.all(
            entries.map(([path, bytes]) =>
              window.vfs.writeFile(
                path,
                Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0)),
              ),
            ),
          ),
        Object.entries(files).map(([path, data]) => [path, Buffer.from(data).toString('base64')]),
      ),
    /** Waits until what the expression gives is drawn in this colour, at its top left. */
    untilDrawn: (expression, colour) =>
      game.page.waitForFunction(`String(engine.draw(${expression}).slice(0, 4)) === '${colour}'`),
  };

  beforeAll(async () => {
    const script = `import { engine } from './spec/integrations/engines/pages/${engine}.js';`;
    await site.addPage('game', `${script} window.engine = engine;`);
    const studio = await browser.newPage();
    const art = await pictures(studio);
    game.pictures = Object.keys(art);
    const damaged = noisePng({ side: 9 });
    const files = {
      ...GAME_FILES,
      ...art,
      'damaged.png': damaged,
      'broken.wav': 'This is no sound.',
      'broken.png': 'This is no image.',
      '100% é #1.png': png(GREEN),
      'green@2x.png': png(GREEN, GREEN),
      'green.svg': SVG,
      'green.dds': dds(),
      'green.ktx': ktx(),
      'green.ktx2': ktx2(),
      'green.webm': await film(studio),
      'sprites/compressed.json': sheet({ idle: 0 }, '../green.dds'),
      'fonts/tiny.xml': BITMAP_FONT,
      'fonts/wide.ttf': font(),
      'beep.wav': wav(noise(9600)),
      'notes.txt': '\ufeffCafé',
      'rules.json': '\ufeff{ "lives": 3 }',
    };
    const archive = Buffer.from(await packed(new MemorySource(files), { filters: [] }));
    archive[archive.indexOf(damaged) + 100] ^= 1;
    site.write({ 'game.jpak': archive, 'damaged.png': png(YELLOW), 'online.png': png(YELLOW) });
    site.write(Object.fromEntries(Object.entries(files).map(([path, data]) => [`loose/${path}`, data])));
  });
  return game;
}
