import { startPackager, userOf } from '../../packager-ui/running-packager.js';
import { describeInBrowser, useBrowser } from '../../support/browser.js';
import { ROBOT, qubicleOf } from '../../support/qubicle.js';
import { tempFolder, until, writeTree } from '../../support/trees.js';
import { build, builtFiles, tryBuild, useVite, viteProject } from '../../support/vite.js';

const filesWith = (fields = {}) => ({
  'game.xml': '<VFS><FilesSource Type="Project" Name="Art" Path="art.json"/></VFS>',
  'art.json': JSON.stringify({ version: 1, inputs: ['art'], imports: ['qubicle'], ...fields }),
  'art/robot.qb': qubicleOf(ROBOT),
  'main.js': `import { openVfs } from 'virtual:jade-vfs'; import { Assets } from 'jade-vfs/engine';
    window.loading = openVfs().then(async (vfs) => (window.head = await new Assets(vfs).load('robot-Head.voxels')));`,
});

describeInBrowser('a game under Vite', () => {
  const browser = useBrowser();
  const startVite = useVite();

  test('one setting shows it in the Packager, and its imported art follows the source', async () => {
    const project = viteProject(`'game.xml'`, filesWith());
    const packager = await startPackager(project, 'art.json');
    const address = new URL((await packager.call('setup')).result.livePath, packager.url).href;
    const env = { JADE_VFS_PACKAGER: address, JADE_VFS_CACHE: tempFolder() };
    const game = await browser.newPage((await startVite(project, 'dev', env)).url);
    const page = await browser.newPage(packager.url);
    await userOf(page).tab('Live');
    await page
      .getByRole('listitem')
      .filter({ hasText: /robot.palette.json.*Art/ })
      .first()
      .waitFor();
    await page.getByRole('button', { name: 'Assets' }).click();
    await page
      .getByRole('listitem')
      .filter({ hasText: /robot-Head.voxels.*1 handle/ })
      .waitFor();

    writeTree(project, { 'art/robot.qb': qubicleOf([ROBOT[0], { ...ROBOT[1], voxels: [0x0000ff] }]) });
    await until(async () => (await game.evaluate('head.value.colors.slice(0, 3).join()')) === '0,0,1');

    await build(project, env);
    const built = Object.values(builtFiles(project)).join();
    expect([address, 'Storage Packager'].filter((text) => built.includes(text))).toEqual([]);
  });
});

test('a project in a configuration is not built in the clear when it asks for encryption', async () => {
  const project = viteProject(`'game.xml'`, filesWith({ encrypt: true }));
  const { status, log } = await tryBuild(project, {
    JADE_VFS_CACHE: tempFolder(),
    JADE_VFS_SECRET: undefined,
  });
  expect([status, log]).toEqual([1, expect.stringContaining('JADE_VFS_SECRET')]);
});
