import { AesFilter, DeflateFilter, FilteredSource, MemorySource, Vfs, openStorage } from '../../index.js';
import { encryptedSourceIn } from '../../packager-ui/server/encryption.js';
import { KEY, packed } from '../support/trees.js';

const archive = async (secret) =>
  openStorage(await packed(new MemorySource({ a: 'a' }), { secret }), { secret });

function layered(source) {
  const vfs = new Vfs();
  vfs.mount(source);
  return vfs;
}

test('loose files behind AES are encrypted', () => {
  const saves = new FilteredSource(new MemorySource(), [new AesFilter(KEY)]);
  expect(encryptedSourceIn(layered(saves))).toBe(saves);
});

test('an encrypted archive is found behind layers and filters', async () => {
  const locked = await archive(KEY);
  expect(encryptedSourceIn(layered(new FilteredSource(locked, [new DeflateFilter()])))).toBe(locked);
});

test('a plain archive behind deflate is not encrypted', async () => {
  expect(
    encryptedSourceIn(layered(new FilteredSource(await archive(), [new DeflateFilter()]))),
  ).toBeUndefined();
});
