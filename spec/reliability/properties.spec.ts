import fc from 'fast-check';
import { BlockFilter, HardDiskSource, MemorySource, Vfs, checkPatches, openStorage } from '../../index.js';
import { archiveOf, layered, patchOf } from '../support/sources.js';
import { KEY, expectBytes, noise, packed, prose, tempFolder } from '../support/trees.js';
import {
  DELETED,
  FOLDER,
  MORE_RUNS,
  answersOf,
  keyOf,
  modelOf,
  observe,
  paint,
  parentsOf,
  path,
  runs,
  tree,
} from './model.js';

jest.setTimeout(120_000 * MORE_RUNS);

/** Works in place, depends on the binding and the position, and makes blocks longer by different amounts. */
class Scramble extends BlockFilter {
  id = 'scramble';
  encode = (block, context) =>
    Buffer.concat([this.decode(block, context), new Uint8Array(context.index % 3)]);
  decode(block, { index, length, binding }) {
    for (let at = 0; at < length; at++) block[at] ^= binding[0] + index;
    return block.subarray(0, length);
  }
}
const plugins = [{ filters: [{ id: 'scramble', label: 'Scramble', create: () => new Scramble() }] }];

test('pack then read equals the input, for any chain and range', async () => {
  const nearBlockEdge = fc
    .tuple(fc.nat(3), fc.integer({ min: -30, max: 30 }))
    .map(([blocks, off]) => Math.max(0, blocks * 65_536 + off));
  const position = fc.oneof(nearBlockEdge, fc.nat(250_000), fc.nat(1_300_000));
  const piece = fc.tuple(
    fc.constantFrom(noise, prose, (length) => new Uint8Array(length)),
    position,
    fc.nat(3),
  );
  const file = fc
    .array(piece, { maxLength: 2 })
    .map((pieces) => Buffer.concat(pieces.map(([make, ...parameters]) => make(...parameters))));
  const chain = fc.array(
    fc.constantFrom({ type: 'deflate', level: 1 }, { type: 'aes' }, { type: 'scramble' }),
    { maxLength: 3 },
  );
  const property = fc.asyncProperty(
    fc.array(file, { maxLength: 3 }),
    chain,
    fc.array(fc.tuple(position, position, fc.boolean())),
    async (files, filters, ranges) => {
      const secret = filters.some(({ type }) => type === 'aes') ? KEY : undefined;
      const storage = await archiveOf({ ...files }, { filters, secret, plugins });
      for (const [index, data] of files.entries()) {
        expectBytes(await storage.readFile(`${index}`), data);
        expectBytes(storage.readFileSync(`${index}`), data);
        const stream = storage.open(`${index}`);
        for (const [offset, length, sync] of ranges) {
          const bytes = sync ? stream.readSync(offset, length) : await stream.read(offset, length);
          expectBytes(bytes, data.subarray(offset, offset + length));
          expect(bytes.buffer.byteLength).toBe(bytes.length);
          bytes.fill(0x55);
        }
      }
    },
  );
  await fc.assert(property, runs(60));
});

test('a folder and its pack answer every path alike', async () => {
  const property = fc.asyncProperty(tree({ twins: true }), fc.array(path), async (files, paths) => {
    const folder = tempFolder(files);
    const others = [
      new HardDiskSource(folder, { snapshot: true }),
      new MemorySource(files),
      await openStorage(await packed(folder)),
    ];
    for (const asked of ['', ...paths, ...Object.keys(files)]) {
      const expected = answersOf(new HardDiskSource(folder), asked);
      for (const other of others) expect([asked, answersOf(other, asked)]).toEqual([asked, expected]);
    }
  });
  await fc.assert(property, runs(100));
});

/** An empty folder that is a filled one but for its spelling. It is no part of a version, but can change a listing's order. */
function hasEmptyTwin(files) {
  const paths = Object.keys(files);
  const isFilled = (folder, spell) =>
    paths.some((other) => spell(other) !== spell(folder) && spell(other).startsWith(spell(folder)));
  return paths.some((one) => one.endsWith('/') && !isFilled(one, String) && isFilled(one, keyOf));
}

test('patches over their base equal the last version exactly', async () => {
  const versions = fc.array(tree({ twins: true }), { minLength: 2, maxLength: 4 });
  const property = fc.asyncProperty(versions, path, fc.array(path), async (trees, defined, paths) => {
    const base = await archiveOf(trees[0]);
    base.definePath('Defined', defined);
    const vfs = layered(base);
    for (let step = 1; step < trees.length; step++)
      vfs.mount(await patchOf(trees[step - 1], trees[step]), { top: true });
    await checkPatches(vfs);

    const latest = new MemorySource(trees.at(-1));
    latest.definePath('Defined', defined);
    expect([...observe(vfs).keys()].sort()).toEqual([...modelOf(trees.at(-1)).keys()].sort());
    expect((await archiveOf(trees.at(-1))).info.contentId).toBe(
      (await openStorage(await packed(vfs))).info.contentId,
    );
    if (trees.some(hasEmptyTwin)) return;
    for (const asked of [
      '',
      'Defined:',
      ...paths.flatMap((one) => [one, `Defined:${one}`]),
      ...trees.flatMap(Object.keys),
    ]) {
      expect([asked, answersOf(vfs, asked)]).toEqual([asked, answersOf(latest, asked)]);
    }
  });
  await fc.assert(property, runs(300));
});

describe('a Vfs under random mounts, writes and patches', () => {
  const where = fc.record({
    at: fc.constantFrom('', '', '', 'a', 'b/A'),
    top: fc.boolean(),
    nested: fc.boolean(),
  });
  const step = fc.oneof(
    {
      weight: 5,
      arbitrary: fc.record({
        kind: fc.constantFrom('archive', 'archive', 'archive', 'memory'),
        files: tree(),
        where,
      }),
    },
    fc.record({ kind: fc.constant('patch'), files: tree(), older: tree(), where }),
    fc.record({ kind: fc.constant('unmount'), position: fc.nat() }),
    fc.record({ kind: fc.constantFrom('write', 'remove'), path }),
  );

  async function mount(vfs, layers, { kind, files, older, where: { at, top, nested } }, name) {
    const model = modelOf(files, at);
    let source = kind === 'memory' ? new MemorySource(files) : await archiveOf(files);
    if (kind === 'patch') {
      // A version in which every file is new makes a patch that holds all of `files`, and marks for the rest.
      const stale = Object.fromEntries(Object.keys(older).map((item) => [item, 'stale']));
      const [before, after] = [modelOf(stale, at), modelOf(files, at)];
      for (const key of before.keys()) if (!after.has(key)) model.set(key, DELETED);
      for (const [key, value] of after) {
        const isUntouched =
          value === FOLDER &&
          ![...model].some(([other, text]) => other.startsWith(`${key}/`) && text !== FOLDER);
        if (isUntouched && before.get(key) === FOLDER) return;
      }
      source = await patchOf(stale, files);
    }
    const wrapper = new Vfs({ name });
    wrapper.mount(nested ? layered(source) : source, { at, checkBase: false });
    vfs.mount(wrapper, { top });
    layers[top ? 'unshift' : 'push']({ name, model, at: keyOf(at), writable: kind === 'memory' });
  }

  /** Applies a write or removal to the model, and returns whether it is allowed. */
  function change(layers, { kind, path: asked }, text) {
    const key = keyOf(asked);
    const seen = paint(layers.map(({ model }) => model));
    const blocks = ({ model }) =>
      model.has(key) || parentsOf(key).some((folder) => model.has(folder) && model.get(folder) !== FOLDER);
    const target = layers.find(
      ({ writable, at }) => writable && (at === '' || `${key}/`.startsWith(`${at}/`)),
    );
    const winner = layers.find(blocks);
    if (!target || seen.get(key) === FOLDER) return false;
    if (kind === 'remove') return seen.has(key) && winner.writable && winner.model.delete(key);
    if (parentsOf(key).some((folder) => typeof seen.get(folder) === 'string')) return false;
    if (winner && layers.indexOf(winner) < layers.indexOf(target)) return false;
    if (parentsOf(key).some((folder) => typeof target.model.get(folder) === 'string')) return false;
    modelOf({ [key]: text }).forEach((value, made) => target.model.set(made, value));
    return true;
  }

  test('equals a plain model', async () => {
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 4, maxLength: 24, size: 'max' }),
      fc.array(path),
      async (steps, paths) => {
        const vfs = new Vfs();
        const layers = [];
        for (const [number, one] of steps.entries()) {
          if (one.where) await mount(vfs, layers, one, `layer ${number}`);
          else if (one.kind === 'unmount')
            layers.splice(one.position % layers.length, 1).forEach(({ name }) => vfs.unmount(name));
          else if (vfs.stat(one.path)?.type !== 'directory' || one.kind === 'write') {
            const call = one.kind === 'write' ? vfs.writeFile(one.path, `${number}`) : vfs.remove(one.path);
            expect(
              await call.then(
                () => true,
                (error) => error.name !== 'VfsError' && error,
              ),
            ).toBe(change(layers, one, `${number}`));
          }
          const expected = paint(layers.map(({ model }) => model));
          expect(observe(vfs)).toEqual(expected);
          for (const asked of paths)
            expect([asked, vfs.exists(asked)]).toEqual([asked, expected.has(keyOf(asked))]);
        }
      },
    );
    await fc.assert(property, runs(150));
  });
});
