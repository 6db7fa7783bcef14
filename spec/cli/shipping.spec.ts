import { join } from 'node:path';
import { openDevServer } from '../../index.js';
import { serve } from '../support/dev-server.js';
import { KEY, contentsOf, tempFolder } from '../support/trees.js';
import { run } from './command-line.js';

const game = () =>
  tempFolder({
    'game.xml': `<VFS>
      <FilesSource Type="Mods" Name="Mods" Path="mods"/>
      <FilesSource Type="HardDisk" Name="Base" Path="base"/>
    </VFS>`,
    'mods/cheat/a.txt': 'cheat',
    'base/a.txt': 'fair',
    'base/.env': 'A=1',
    'base/game.key': `${KEY}\n`,
    'empty/': '',
  });

test.each(['pack game.xml -o out.jpak', 'diff empty game.xml -o out.jpak', 'diff empty game.xml --dry-run'])(
  '%s leaves out mods, credentials and the secret file, unless flags name them',
  async (line) => {
    const withheldBy = async (flags) => {
      const { json } = await run(game(), `${line} --json --secret-file base/game.key${flags}`);
      return json.withheld.map(({ path, source }) => path ?? source);
    };
    expect(await withheldBy('')).toEqual(['Mods', '.env', 'game.key']);
    expect(await withheldBy(' --allow .env --layer Mods --layer Base')).toEqual(['game.key']);
  },
);

test.each([
  [[], { 'a.txt': 'fair' }],
  [['--allow', '.env', '--layer', 'Mods', '--layer', 'Base'], { '.env': 'A=1', 'a.txt': 'cheat' }],
])('serve %j lists and gives only what ships', async (flags, files) => {
  const root = game();
  const { url } = await serve(join(root, 'game.xml'), '--secret-file', join(root, 'base/game.key'), ...flags);
  const source = await openDevServer(url);
  await source.preload('');
  expect(await contentsOf(source)).toEqual(files);
  expect((await fetch(`${url}GAME.key`)).status).toBe(404);
  await source.close();
});
