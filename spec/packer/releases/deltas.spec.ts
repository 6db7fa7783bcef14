import { DeltaStream } from '../../../formats/jpak/delta/delta-stream.js';
import {
  BytesStream,
  MemorySource,
  Vfs,
  checkPatches,
  diff,
  generateSigningKeys,
  openStorage,
  verify,
} from '../../../index.js';
import { expectGame, inserted } from '../../support/releases.js';
import { KEY, collector, expectBytes, failureOf, noise, packed, prose } from '../../support/trees.js';

async function patchOf(older, newer, options) {
  const output = collector();
  await diff(new MemorySource(older), new MemorySource(newer), output, { delta: true, ...options });
  return output.bytes;
}

/** The last lies on top. Records are packed, and bytes are opened. */
async function layers(all, options) {
  const vfs = new Vfs();
  for (const layer of all.toReversed()) {
    if (layer instanceof MemorySource) vfs.mount(layer);
    else
      vfs.mount(
        await openStorage(ArrayBuffer.isView(layer) ? layer : await packed(new MemorySource(layer)), options),
      );
  }
  return vfs;
}

const OLD = { 'world.dat': prose(300_000), 'small.txt': prose(5000, 2), 'other.bin': noise(5000) };
const NEW = {
  'world.dat': inserted(OLD['world.dat'], 100_000),
  'small.txt': inserted(OLD['small.txt'], 0),
  'other.bin': noise(5000, 2),
};

describe('a patch of deltas', () => {
  test.each([{}, { secret: KEY }])('for ten bytes in 27 MB is under 20 kB: %j', async (options) => {
    const older = { 'a.wad': noise(27_000_000) };
    const newer = { 'a.wad': inserted(older['a.wad'], 13_000_000) };
    const patch = await patchOf(older, newer, options);
    expect(patch.length).toBeLessThan(20_000);
    await expectGame(await layers([new MemorySource(older), patch], options), newer);
  });

  test('gives the right bytes at any offset, after random edits', async () => {
    for (let seed = 1; seed <= 20; seed++) {
      const dice = [...new Uint32Array(noise(400, seed).buffer)];
      const roll = (sides) => dice.pop() % sides;
      const base = prose(roll(400_000) + 1000, seed);
      const pieces = Array.from({ length: 1 + roll(12) }, () => {
        const start = roll(base.length);
        return roll(3) ? base.subarray(start, start + roll(150_000)) : noise(roll(3000), roll(1000));
      });
      const file = Buffer.concat(pieces);
      const stream = (await layers([{ file: base }, await patchOf({ file: base }, { file })])).open('file');
      for (let step = 0; step < 10; step++) {
        const [offset, length] = [roll(file.length + 1), roll(100_000)];
        const bytes = step % 2 ? stream.readSync(offset, length) : await stream.read(offset, length);
        expectBytes(bytes, file.subarray(offset, offset + length));
      }
    }
  });

  test('lies on another, with a mod between them', async () => {
    const newest = { ...NEW, 'world.dat': inserted(NEW['world.dat'], 9) };
    const mod = new MemorySource({ 'world.dat': noise(NEW['world.dat'].length) });
    const vfs = await layers([OLD, await patchOf(OLD, NEW), mod, await patchOf(NEW, newest)]);
    await checkPatches(vfs);
    await expectGame(vfs, newest);
    await expectGame(await openStorage(await packed(vfs)), newest);
  });

  test('is checked against its signature', async () => {
    const { signingKey, publicKey } = await generateSigningKeys();
    const patch = await patchOf(OLD, NEW, { signingKey });
    await expectGame(await layers([new MemorySource(OLD), patch], { publicKey }), NEW);
    const vfs = await layers([new MemorySource({ 'small.txt': prose(5000, 3) }), patch], { publicKey });
    expect(await failureOf(() => vfs.readFile('small.txt'))).toMatchObject({ code: 'ERR_VFS_SIGNATURE' });
  });

  test.each([
    ['no base', {}],
    ['a base of another size', { 'world.dat': prose(10) }],
    ['another base of the same size', { 'world.dat': prose(300_000, 5) }],
  ])('over %s gives no byte, and says why', async (_, base) => {
    const vfs = await layers([base, await patchOf(OLD, NEW)]);
    // The delta's own check is meant, which the refusal of the whole patch would come before.
    await checkPatches(vfs, { except: vfs.sources });
    expect(await failureOf(() => vfs.open('world.dat').read(5, 5))).toMatchObject({
      code: 'ERR_VFS_CHANGED',
      message: expect.stringContaining('Mount the patch over'),
    });
  });

  test('holds a file whole where that is smaller', async () => {
    const patch = await openStorage(await patchOf(OLD, NEW));
    expectBytes(patch.readFileSync('other.bin'), NEW['other.bin']);
  });

  test('can be verified without its base', async () => {
    const patch = await patchOf(OLD, NEW);
    expect((await verify(patch)).problems).toEqual([]);
    patch[60] ^= 1;
    expect((await verify(patch)).problems).toHaveLength(1);
  });
});

test.each([
  ['copies past its base', [0, 11, 0], '', /outside its base/],
  ['copies before its base', [0, 5, 1], '', /outside its base/],
  ['gives more than its size', [0, 10, 0, 0, 10, 19], '', /declared size/],
  ['lacks its literals', [5, 5, 0], 'abc', /declared size/],
  ['has a number without an end', [255, 255, 255, 255, 255, 255, 255, 255, 255, 1], '', /cut short/],
])('a delta that %s is damage', async (_, steps, literals, message) => {
  const head = Buffer.alloc(12);
  [head[0], head[8]] = [10, steps.length];
  const delta = new Uint8Array(Buffer.concat([head, Buffer.from(steps), Buffer.from(literals)]));
  const stream = new DeltaStream(new BytesStream(delta), new BytesStream(noise(10)), 10);
  expect(await failureOf(() => stream.read())).toMatchObject({
    code: 'ERR_VFS_CORRUPT',
    message: expect.stringMatching(message),
  });
});
