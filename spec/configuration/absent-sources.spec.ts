import { MemorySource } from '../../index.js';
import { load, vfsOf } from '../support/configuration.js';
import { startHost } from '../support/range-host.js';
import { failureOf, packed } from '../support/trees.js';

async function loadWith(attributes, options = {}, files = {}) {
  const warnings = [];
  const xml = vfsOf(
    `<FilesSource Type="Storage" ${attributes}/>`,
    '<FilesSource Type="Memory" Name="Base"/>',
  );
  const vfs = await load(xml, files, { ...options, onWarning: ({ message }) => warnings.push(message) });
  return { names: vfs.sources.map(({ name }) => name), warnings };
}

async function hostThatAnswers(status) {
  const host = await startHost({});
  host.bend = (_serve, _request, response) => response.writeHead(status).end();
  return host;
}

describe('an optional archive on a host that answers 403', () => {
  test.each(['dlc.jpak', 'dlc.jpak?v=2'])('%s is left out with a warning', async (name) => {
    const host = await hostThatAnswers(403);
    expect(await loadWith(`Path="${host.url(name)}" Optional="true"`)).toEqual({
      names: ['Base'],
      warnings: [expect.stringMatching(/line 2: .*left out.*403 for ".*dlc\.jpak"/)],
    });
  });

  test.each([
    ['the URL is signed', 403, 'dlc.jpak?X-Amz-Signature=abc', 'true', {}],
    ['credentials were sent', 403, 'dlc.jpak', 'true', { headers: { Authorization: 'Bearer x' } }],
    ['it is not optional', 403, 'dlc.jpak', 'false', {}],
    ['the answer is 401', 401, 'dlc.jpak', 'true', {}],
  ])('is an error if %s', async (_case, status, name, optional, options) => {
    const host = await hostThatAnswers(status);
    const error = await failureOf(() => loadWith(`Path="${host.url(name)}" Optional="${optional}"`, options));
    expect(error).toMatchObject({ code: 'ERR_VFS_HTTP', message: expect.stringContaining(`${status}`) });
  });
});

describe('a wildcard in Path', () => {
  test('points to Type="Mods", whether or not the source is optional', async () => {
    const files = { 'patches/a.jpak': await packed(new MemorySource()) };
    const advice = /no wildcards.*Type="Mods".*Pattern="\*\.jpak"/;
    expect((await loadWith('Path="patches/*.jpak" Optional="true"', {}, files)).warnings).toEqual([
      expect.stringMatching(advice),
    ]);
    await expect(loadWith('Path="patches/*.jpak"', {}, files)).rejects.toThrow(advice);
    expect((await loadWith('Path="patches/b.jpak" Optional="true"', {}, files)).warnings).toEqual([]);
  });

  test('at a URL says that a server cannot be listed', async () => {
    const host = await hostThatAnswers(404);
    expect((await loadWith(`Path="${host.url('patches/*.jpak')}" Optional="true"`)).warnings).toEqual([
      expect.stringMatching(/no wildcards.*cannot be listed/),
    ]);
  });
});
