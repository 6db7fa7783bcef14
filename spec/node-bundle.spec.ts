import { buildSync } from 'esbuild';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { tempFolder } from './support/trees.js';

const ROOT = join(__dirname, '..');

/** Reaches every dependency that Node loads, lazily or not. */
const GAME = `
  import { FileSource, loadVfs, pack } from 'jade-vfs';
  import { Assets } from 'jade-vfs/engine';
  import { checkSource } from 'jade-vfs/testing';
  const { JPath } = require('jade-vfs/jpath');

  async function play() {
    await pack('assets', 'mod.zip', { format: 'zip' });
    await pack('mod.zip', 'base.jpak', { secret: 'a password' });
    const vfs = await loadVfs('game.xml', { secret: 'a password' });
    await checkSource(vfs);
    const assets = new Assets(vfs);
    const { handles } = await assets.loadGroup(['mod/game.ini', 'base/ship.mesh.lua']);
    const isShared = JPath.fromRoot('.').source instanceof FileSource;
    console.log(JSON.stringify([handles[0].value.speed, handles[1].value.indices.length, isShared]));
    assets.close();
    await vfs.close();
  }
  play();`;

test.each([
  ['cjs', 'game.cjs'],
  ['esm', 'game.mjs'],
] as const)('a game bundled for Node as %s runs alone, with one copy of the classes', (format, file) => {
  const folder = tempFolder({
    'assets/game.ini': 'speed = 4',
    'assets/ship.mesh.lua': 'return { vertices = { 0,0,0, 1,0,0, 0,1,0 }, indices = { 0, 1, 2 } }',
    'game.xml': `<VFS>
      <FilesSource Type="HardDisk" Path="assets"/>
      <FilesSource Type="Storage" Path="mod.zip" MountAt="mod"/>
      <FilesSource Type="Storage" Path="base.jpak" MountAt="base"/>
    </VFS>`,
  });
  const stdin = { contents: GAME, resolveDir: ROOT };
  buildSync({
    stdin,
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    platform: 'node',
    format,
    outfile: join(folder, file),
  });
  const output = execFileSync(process.execPath, [file], { cwd: folder, encoding: 'utf8' });
  expect(JSON.parse(output)).toEqual(['4', 3, true]);
});
