import { attach } from '../../../dist/web/integrations/pixi/index.js';
import { Assets, autoDetectRenderer } from 'pixi.js';
import { loadEach, setting, time } from './timing.js';

const renderer = await autoDetectRenderer({ preference: 'webgl', width: 64, height: 64 });
const preferences = {
  'preferWorkers: false': { preferWorkers: false },
  'preferCreateImageBitmap: false': { preferCreateImageBitmap: false },
};
await Assets.init({ preferences: preferences[setting] });
await time({
  attach,
  gl: renderer.gl,
  load: (urls) => loadEach(urls, (url) => Assets.load(url)),
  upload: ({ source }) => (renderer.texture.initSource(source), source.pixelWidth),
});
