import { join } from 'node:path';
import { openProject, openStorage, pack } from '../../index.js';
import { noise, tempFolder } from '../support/trees.js';

test('a project gives pack its parts, its release number and its older versions', async () => {
  const release = { partSize: 4096, keep: 3, release: 12 };
  const project = { version: 1, inputs: 'art', output: 'site/a.jpak', deltaFrom: 'old', ...release };
  const root = tempFolder({
    'art/a.bin': noise(9000),
    'old/a.bin': noise(8000),
    'a.json': JSON.stringify(project),
  });
  const { source, options, output } = await openProject(join(root, 'a.json'));
  expect(options).toEqual({ ...release, deltaFrom: [join(root, 'old')] });
  await pack(source, output, options).finally(() => source.close());
  await using archive = await openStorage(output);
  expect([archive.info.release, archive.info.parts.length > 2]).toEqual([12, true]);
});

test.each([
  [{ partSize: '8M' }, 'partSize must be a whole number'],
  [{ release: 1.5 }, 'release must be a whole number'],
  [{ signingKey: 'ed25519-secret:00' }, 'cannot hold a signing key'],
])('%j is refused', async (fields, message) => {
  await expect(openProject({ version: 1, ...fields })).rejects.toThrow(message);
});
