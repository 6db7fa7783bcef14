import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage, verify } from '../../../index.js';

// Archives from other projects' test data, with an expected.json that lists each one's files.
const folder = process.env.JADE_VFS_ZIP_CORPUS;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

describe('ZIP files as real tools write them', () => {
  if (!folder) return void test.skip('needs JADE_VFS_ZIP_CORPUS', () => {});
  const expected = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8'));

  test.each(Object.entries(expected))(
    '%s gives its files',
    async (name, { password, nameEncoding, files }) => {
      const options = { secret: password ?? undefined, nameEncoding: nameEncoding ?? undefined };
      const zip = await openStorage(join(folder, name), options);
      expect(zip.getFiles('', { recurse: true }).sort()).toEqual(files.map((file) => file.name).sort());
      for (const file of files) {
        const stream = zip.open(file.name);
        const halves = [stream.readSync(0, file.size >> 1), await stream.read(file.size >> 1)];
        const reads = [zip.readFileSync(file.name), await zip.readFile(file.name), Buffer.concat(halves)];
        expect([stream.size, ...reads.map(sha256)]).toEqual([
          file.size,
          file.sha256,
          file.sha256,
          file.sha256,
        ]);
      }
      expect((await verify(zip)).problems).toEqual([]);
      await zip.close();
    },
  );
});
