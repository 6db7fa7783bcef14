import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MemorySource } from '../../index.js';
import { load, loadFrom, vfsOf } from '../support/configuration.js';
import { startHost } from '../support/range-host.js';
import { KEY, contentsOf, failureOf, packed, tempFolder } from '../support/trees.js';

const archive = (text, options) => packed(new MemorySource({ 'a.txt': text }), options);
const serve = (xml, files = {}) => startHost({ 'game/game.xml': Buffer.from(xml), ...files });

afterEach(() => delete process.env.JADE_VFS_TEST);

test('paths are resolved against the URL, a 404 is absence, and headers go with every request', async () => {
  const xml = vfsOf(
    '<FilesSource Type="Storage" Path="dlc.jpak" Optional="true"/>',
    '<FilesSource Type="Storage" Path="..\\data\\100% #1.jpak?v=2&t=3" Secret="K"/>',
  );
  const host = await serve(xml, { 'data/100%25%20%231.jpak': await archive('far', { secret: KEY }) });
  const vfs = await loadFrom(host.url(), { secrets: { K: KEY }, headers: { 'X-Player': '7' } });
  expect(await vfs.readFile('a.txt', 'utf8')).toBe('far');
  expect(host.requests.map(({ url }) => url)).toContain('/data/100%25%20%231.jpak?v=2&t=3');
  expect(new Set(host.requests.map(({ headers }) => headers['x-player']))).toEqual(new Set(['7']));
});

test('a configuration on disk may name an archive at a URL', async () => {
  const host = await startHost({ 'a.jpak': await archive('far') });
  const xml = vfsOf(
    '<FilesSource Type="HardDisk" Path="d"/>',
    `<FilesSource Type="Storage" Path="${host.url()}"/>`,
  );
  const vfs = await load(xml, { 'd/b.txt': 'near' });
  await vfs.preload('a.txt');
  expect(contentsOf(vfs)).toEqual({ 'a.txt': 'far', 'b.txt': 'near' });
});

test('a remote configuration reaches neither local files nor the environment', async () => {
  const folder = tempFolder({ 'local.jpak': await archive('local') });
  const local = join(folder, 'local.jpak');
  process.env.JADE_VFS_TEST = KEY;
  const files = { 'game/a.jpak': await archive('far', { secret: KEY }) };
  for (const [attributes, code, text] of [
    [`Type="Storage" Path="${pathToFileURL(local)}"`, 'ERR_VFS_CONFIG', 'cannot name the local file'],
    ['Type="Storage" Path="C:\\a.jpak"', 'ERR_VFS_CONFIG', 'cannot name the local file'],
    [`Type="Storage" Path="${pathToFileURL(local).pathname}"`, 'ERR_VFS_CONFIG', '404'],
    ['Type="HardDisk" Path="." Writable="true" Optional="true"', 'ERR_VFS_CONFIG', 'needs a folder on disk'],
    ['Type="Mods" Path="mods"', 'ERR_VFS_CONFIG', 'needs a folder on disk'],
    ['Type="Storage" Path="a.jpak?${env:JADE_VFS_TEST}"', 'ERR_VFS_CONFIG', 'cannot read the environment'],
    ['Type="Storage" Path="a.jpak?${USER_DATA}"', 'ERR_VFS_CONFIG', 'Platform="node"'],
    ['Type="Storage" Path="a.jpak" Secret="JADE_VFS_TEST"', 'ERR_VFS_SECRET', 'is not set'],
  ]) {
    const host = await serve(vfsOf(`<FilesSource ${attributes}/>`), files);
    const error = await failureOf(() => loadFrom(`${host.url()}?signature=private`));
    expect(error).toMatchObject({ code, message: expect.stringContaining(`${host.url()}, line 2: `) });
    expect(error.message).toContain(text);
  }
});

test('a remote configuration that is missing or too large says so', async () => {
  const host = await serve(vfsOf(' '.repeat(2000)));
  expect(await failureOf(() => loadFrom(host.url('other.xml')))).toMatchObject({ code: 'ENOENT' });
  const error = await failureOf(() => loadFrom(host.url(), { limits: { configSize: 1000 } }));
  expect(error).toMatchObject({ code: 'ERR_VFS_LIMIT' });
});
