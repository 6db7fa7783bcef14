// spec/golden/1-installs has installed copies: inflated, partial, in parts, and with other releases beside them.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkForUpdate, openStorage, pull, rollBack } from '../../index.js';
import { expectGame } from '../support/releases.js';
import { tempFolder } from '../support/trees.js';
import { KEY, PUBLIC_KEY as publicKey, VERSION_1, VERSION_3 } from './golden-content.js';
import { readJpak } from './reference-reader.js';

const [RELEASE_2, RELEASE_3] = ['parts.jpak', 'with-id.jpak'].map((name) =>
  join(__dirname, '../golden/1-releases', name),
);

function install(name) {
  const folder = tempFolder();
  cpSync(join(__dirname, '../golden/1-installs', name), folder, { recursive: true });
  return join(folder, 'base.jpak');
}

/** Both as the library reads it, and as docs/format.md says. */
async function expectCopy(path, tree, pattern, facts, secret) {
  const chosen = Object.entries(tree).filter(([name]) => pattern.test(name) && !name.endsWith('/'));
  const files = Object.fromEntries(chosen.map(([name, data]) => [name, Buffer.from(data)]));
  const source = await openStorage(path, { publicKey, secret });
  await expectGame(source, files).finally(() => source.close());
  const read = readJpak(readFileSync(path), secret, {
    readPart: (name) => readFileSync(join(path, '..', name)),
  });
  expect(read).toMatchObject({ ...facts, signedBy: publicKey.split(':')[1] });
  expect(read.files).toEqual(files);
}

test('a partial, inflated copy in parts opens, and the release that waits beside it is applied', async () => {
  const path = install('downloaded');
  await expectCopy(path, VERSION_3, /^(?!maps)/, { release: 2, form: { compact: false, exclude: ['maps'] } });
  const update = await checkForUpdate(RELEASE_3, path, { exclude: 'large.bin', compact: true });
  expect(update).toMatchObject({ release: 3, bytes: 0 });
  await update.apply();
  await expectCopy(path, VERSION_1, /^(?!large)/, { release: 3, form: { compact: true } });
});

test('an updated copy rolls back, to one that is encrypted', async () => {
  const path = install('updated');
  await expectCopy(path, VERSION_1, /^maps/, { release: 3 });
  await rollBack(path);
  await expectCopy(path, VERSION_3, /^maps/, { release: 2 }, KEY);
});

test('a copy that was rolled back is not offered that release again', async () => {
  const path = install('rolled-back');
  expect(await checkForUpdate(RELEASE_3, path)).toBeUndefined();
  await expectCopy(path, VERSION_3, /^maps/, { release: 2 });
});

test('a lost head is made again from the spare, with its choice of files', async () => {
  const path = install('downloaded');
  writeFileSync(path, '');
  expect((await pull(RELEASE_2, path)).downloaded).toBeLessThan(2000);
  await expectCopy(path, VERSION_3, /^(?!maps)/, { release: 2 });
});
