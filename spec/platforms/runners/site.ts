// One folder for all platforms: a project with the package installed and the bundled jobs, which is a web site too.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { MemorySource, diff, generateSigningKeys, pack } from '../../../index.js';
import { GAME_FILES, wav } from '../../browser/game-assets.js';
import { noisePng } from '../../integrations/engines/art.js';
import { PROJECT_ROOT, bundleForBrowser } from '../../support/browser.js';
import { projectWith } from '../../support/guides.js';
import { KEY, noise, packed, writeTree } from '../../support/trees.js';
import { FIRST, SECOND } from '../jobs/game.js';

const XML = `<VFS>
  <FilesSource Type="Storage" Path="patch.jpak" Secret="GAME_KEY"/>
  <FilesSource Type="Storage" Path="base.jpak" Secret="GAME_KEY">
    <DefinedPath Name="Shaders" Path="shaders"/>
  </FilesSource>
</VFS>`;

function damaged(bytes, where = 0.5) {
  bytes[Math.floor(bytes.length * where)] ^= 1;
  return bytes;
}

export async function buildSite() {
  const project = projectWith({
    'package.json': '{ "type": "module", "dependencies": { "jade-vfs": "*" } }',
    'index.html':
      '<!doctype html><link rel="icon" href="data:,"><body><script type="module" src="page-main.js"></script>',
    'jade-vfs-worker.js': readFileSync(join(PROJECT_ROOT, 'dist/jade-vfs-worker.js')),
  });
  await bundleForBrowser(`import './spec/platforms/jobs/page-main.ts';`, project, 'page-main', {
    ignoreAnnotations: true,
  });
  await build({
    entryPoints: [join(__dirname, '../jobs/runtime-main.ts')],
    outdir: project,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
  });

  const first = new MemorySource(FIRST);
  const art = new MemorySource({ ...GAME_FILES, 'theme.wav': wav(noise(96_000 * 60)) });
  const long = new MemorySource({ 'long.bin': noise(6_000_000) });
  const shared = writeTree(join(project, 'shared'), {
    'game.xml': XML,
    'base.jpak': await packed(first, { secret: KEY }),
    'art.jpak': await packed(art, { secret: KEY }),
    'damaged.jpak': damaged(await packed(first)),
    'damaged-key.jpak': damaged(await packed(first, { secret: KEY })),
    'damaged.zip': damaged(await packed(first, { format: 'zip' })),
    'long.jpak': await packed(long),
    'damaged-late.jpak': damaged(await packed(long), 0.9),
  });
  await diff(first, new MemorySource(SECOND), join(shared, 'patch.jpak'), { secret: KEY });
  writeTree(join(shared, 'assets'), FIRST);
  writeTree(join(shared, 'sprites'), { 'hero.png': noisePng(), 'foe.png': noisePng({ side: 8 }) });

  // Each is built from nothing, as on a clean machine.
  const { signingKey, publicKey } = await generateSigningKeys();
  for (const [release, files] of [
    [1, FIRST],
    [2, SECOND],
  ]) {
    const options = { secret: KEY, partSize: 500_000, signingKey, release };
    await pack(new MemorySource(files), join(shared, `release-${release}/game.jpak`), options);
  }
  return { project, shared, keys: { publicKey, otherKey: (await generateSigningKeys()).publicKey } };
}
