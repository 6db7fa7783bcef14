import { MemorySource, loadVfs, openStorage } from '../../../index.js';
import { startHost } from '../../support/range-host.js';
import { failureOf, packed } from '../../support/trees.js';

const OPTIONAL = Buffer.from('<VFS><FilesSource Type="Storage" Path="patch.jpak" Optional="true"/></VFS>');

const redirectingTo = (Location) => (serve, request, response) =>
  request.url === '/patch.jpak' ? response.writeHead(302, { Location }).end() : serve();

describe('a host that wants a login', () => {
  test.each([
    [
      'sends the player to another page',
      { login: Buffer.from('<html>Sign in') },
      redirectingTo('/login?to=patch.jpak'),
    ],
    [
      'asks for a password on the spot',
      { 'patch.jpak': Buffer.from('<html><input TYPE="password">') },
      undefined,
    ],
  ])('and %s does not make an optional source fall away', async (_, files, bend) => {
    const host = await startHost({ 'game.xml': OPTIONAL, ...files });
    host.bend = bend;
    expect(await failureOf(() => loadVfs(host.url()))).toMatchObject({
      code: 'ERR_VFS_HTTP',
      message: expect.stringContaining('login'),
    });
  });
});

describe('a host that answers a missing file with its index.html', () => {
  test.each([
    ['a short page', '<!doctype html><title>Game</title>'],
    ['a long page with a BOM', `\ufeff\r\n<!DOCTYPE html>${'<p>Game'.repeat(5000)}`],
    ['a page without a doctype', '<html lang="en"></html>'],
  ])('%s is ENOENT, as an archive and as a configuration', async (_, page) => {
    const host = await startHost({ missing: Buffer.from(page) }, { 'Content-Type': 'text/html' });
    for (const open of [openStorage, loadVfs]) {
      expect(await failureOf(() => open(host.url()))).toMatchObject({
        code: 'ENOENT',
        message: expect.stringContaining('web page'),
      });
    }
  });

  test('an optional source is left out with a warning, also behind a redirect that keeps its name', async () => {
    const host = await startHost({ 'game.xml': OPTIONAL, 'moved/patch.jpak': Buffer.from('<html>') });
    host.bend = redirectingTo('/moved/patch.jpak');
    const onWarning = jest.fn();
    expect((await loadVfs(host.url(), { onWarning })).sources).toEqual([]);
    expect(onWarning.mock.calls).toEqual([
      [{ message: expect.stringContaining('web page'), path: host.url('patch.jpak') }],
    ]);
  });

  test('an archive that is only labelled as a page is read', async () => {
    const archive = await packed(new MemorySource({ 'index.html': '<html>' }), { format: 'zip' });
    const host = await startHost({ 'game.zip': archive }, { 'Content-Type': 'text/html' });
    const source = await openStorage(host.url());
    expect(await source.readFile('index.html', 'utf8')).toBe('<html>');
    await source.close();
  });
});
