/* global pixi, engine */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pack } from '../../../index.js';
import { BLUE, png } from '../../browser/game-assets.js';
import { PROJECT_ROOT, describeWithNginx, useBrowser } from '../../support/browser.js';
import { useSite } from '../../support/site.js';
import { tempFolder } from '../../support/trees.js';
import { GREEN } from './art.js';
import { spritePng } from './atlas-site.js';

const HOME = join(PROJECT_ROOT, 'bench/art');
const isInstalled = existsSync(join(HOME, 'node_modules')) || process.env.CI;

(isInstalled ? describeWithNginx : describe.skip)(
  "AssetPack's output (needs an install in bench/art)",
  () => {
    const browser = useBrowser();
    const site = useSite();

    beforeAll(async () => {
      const files = {
        'main{m}/units{tps}/hero.png': png(...Array(8).fill(GREEN)),
        'main{m}/units{tps}/foe.png': png(...Array(8).fill(BLUE)),
        'main{m}/rules.json': '{ "lives": 3 }',
      };
      for (let at = 1; at <= 8; at++) files[`main{m}/walls/${at}.png`] = await spritePng(256, 256, at);
      // Its defaults: hashed names, PNG and WebP, and two resolutions.
      const folders = [tempFolder(files), join(site.folder, 'loose'), tempFolder()];
      execFileSync(process.execPath, [join(HOME, 'assetpack.mjs'), ...folders, '{}']);
      await pack(folders[1], join(site.folder, 'game.jpak'));
      const script = `import { engine } from './spec/integrations/engines/pages/pixi.js';`;
      await site.addPage('game', `${script} window.engine = engine;`);
    });

    async function play(basePath) {
      const earlier = site.requests().length;
      const page = await browser.newPage(`${site.url}game.html`);
      await page.waitForFunction('window.engine');
      const seen = await page.evaluate(async (basePath) => {
        // The source would otherwise be looked for at the basePath too.
        if (basePath) window.detach();
        await pixi.Assets.init({ basePath, manifest: 'manifest.json' });
        const bundle = await pixi.Assets.loadBundle('main');
        const textures = [pixi.Texture.from('hero.png'), pixi.Texture.from('foe.png'), bundle['1.png']];
        return {
          rules: bundle['rules.json'],
          pixels: textures.map(engine.draw),
          wall: textures[2].label.split('/').at(-1),
        };
      }, basePath);
      const requests = site
        .requests()
        .slice(earlier)
        .filter(({ path }) => !/\.(html|js)$/.test(path));
      const bytesOf = (pattern) =>
        requests.reduce((sum, { path, bytes }) => sum + (pattern.test(path) ? bytes : 0), 0);
      return { seen, packed: bytesOf(/jpak$/), loose: bytesOf(/(?<!jpak)$/) };
    }

    test('loads by its manifest as it does loose, and little of the other formats is fetched', async () => {
      const [ours, theirs] = [await play(undefined), await play('loose/')];
      expect(ours.seen).toEqual(theirs.seen);
      expect(ours.seen).toMatchObject({
        rules: { lives: 3 },
        wall: expect.stringMatching(/^1-[\w-]+\.webp$/),
      });
      expect(ours.loose).toBe(0);
      expect(ours.packed).toBeLessThan(theirs.loose * 1.25);
    });
  },
);
