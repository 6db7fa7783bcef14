import { openStorage, verify } from '../../index.js';
import { flipped, pakOf } from '../support/foreign-archives.js';
import { contentsOf, failureOf } from '../support/trees.js';

describe('a Quake PAK', () => {
  test('gives its files, and of a repeated name the first, as the game does', async () => {
    const long = 'x'.repeat(56);
    const pak = await openStorage(
      pakOf([['maps/e1m1.bsp', 'first'], ['maps/e1m1.bsp', 'second'], ['café', 'c'], [long]]),
    );
    expect([pak.info.format, contentsOf(pak)]).toEqual([
      'pak',
      { 'maps/e1m1.bsp': 'first', café: 'c', [long]: '' },
    ]);
  });

  test('has verify report a name or a range that leads outside', async () => {
    const bytes = pakOf([
      ['../up', 'a'],
      ['good', 'b'],
      ['far', 'c'],
    ]);
    expect((await verify(flipped(bytes, bytes.length - 5))).problems).toMatchObject([
      { message: expect.stringContaining('"../up" is not mounted') },
      { code: 'ERR_VFS_CORRUPT', path: 'far' },
    ]);
  });

  test('is damaged if its directory is cut short, or of another length', async () => {
    const bytes = pakOf([['a', 'a']]);
    for (const damaged of [bytes.subarray(0, -1), flipped(bytes, 8)]) {
      expect((await failureOf(() => openStorage(damaged))).code).toBe('ERR_VFS_CORRUPT');
    }
  });
});
