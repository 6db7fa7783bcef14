// node assetpack.mjs <input> <output> <cache> <settings of pixiPipes, as JSON>
import { AssetPack } from '@assetpack/core';
import { pixiPipes } from '@assetpack/core/pixi';

const [entry, output, cacheLocation, settings] = process.argv.slice(2);
const pipes = pixiPipes(JSON.parse(settings));
await new AssetPack({ entry, output, cacheLocation, pipes, logLevel: 'error', strict: true }).run();
