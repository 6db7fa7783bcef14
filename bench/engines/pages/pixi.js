import { attach } from '../../../dist/web/integrations/pixi/index.js';
import { Assets, autoDetectRenderer } from 'pixi.js';
import { loadEach, setting, sheets, time } from './timing.js';

const renderer = await autoDetectRenderer({ preference: 'webgl', width: 64, height: 64 });
const preferences = {
  'preferWorkers: false': { preferWorkers: false },
  'preferCreateImageBitmap: false': { preferCreateImageBitmap: false },
};
await Assets.init({ preferences: preferences[setting] });
const loadSheets = async () =>
  Object.values(await Assets.load(sheets)).flatMap(({ textures }) => Object.values(textures));
await time({
  attach,
  gl: renderer.gl,
  load: sheets ? loadSheets : (urls) => loadEach(urls, (url) => Assets.load(url)),
  upload: ({ source, width }) => (renderer.texture.initSource(source), width * source.resolution),
});
