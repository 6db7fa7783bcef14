import fc from 'fast-check';
import { verify } from '../../../index.js';
import { resolveMods } from '../../../sources/mods/resolve-mods.js';
import { loadedIn, modsIn, reasonsIn, withManifests } from '../../support/mods.js';

const open = (manifests, options = {}) =>
  modsIn(withManifests(manifests), { manifest: 'mod.json', ...options });

test('a mod lies above what it needs, and above an optional dependency that is there', async () => {
  const { mods, warnings } = await open({
    a: { dependencies: { d: '>= 1.0, < 2' }, optionalDependencies: { c: '*', absent: '^1' } },
    b: {},
    c: {},
    d: { version: '1.4.0-beta' },
  });
  expect([loadedIn(mods), mods.mods.map(({ name }) => name).join(''), warnings]).toEqual([
    ['c', 'd', 'a', 'b'],
    'cdab',
    [],
  ]);
});

test('each fault has a reason that a screen can show, and takes out those that need the mod', async () => {
  const { mods, warnings } = await open({
    core: { version: '1.2' },
    lost: { dependencies: { ghost: '^1' } },
    picky: { dependencies: { core: '^2' } },
    fussy: { optionalDependencies: { core: '^2' } },
    rival: { conflicts: { core: '<2' } },
    friend: { conflicts: { core: '>=2', rival: '*' } },
    hen: { dependencies: { egg: '*' } },
    egg: { dependencies: { hen: '*' } },
    chick: { dependencies: { hen: '*' } },
  });
  expect(reasonsIn(mods)).toEqual({
    lost: 'missing-dependency',
    picky: 'wrong-version',
    fussy: 'wrong-version',
    rival: 'conflict',
    hen: 'cycle',
    egg: 'cycle',
    chick: 'dependency-left-out',
  });
  expect(mods.mods.find(({ name }) => name === 'picky').reason).toEqual({
    code: 'wrong-version',
    message: 'It needs "core" ^2, but "core" is version 1.2.0. Install a version that fits.',
    isFault: true,
    id: 'core',
    range: '^2',
    other: 'core',
  });
  expect([loadedIn(mods), warnings.length, (await verify(mods)).problems.length]).toEqual([
    ['core', 'friend'],
    7,
    7,
  ]);
});

test('of two with one id the higher version loads, and neither once it is disabled', async () => {
  const { mods, warnings } = await open(
    { a: { id: 'hd', version: '1.10' }, b: { id: 'HD', version: '1.9' } },
    { strict: true },
  );
  expect([loadedIn(mods), mods.mods[1].reason.isFault, warnings.length]).toEqual([['a'], false, 1]);
  mods.disable('hd');
  expect(loadedIn(mods)).toEqual([]);
});

test('of two that conflict with each other, the later loads', async () => {
  const { mods } = await open({ a: { conflicts: { b: '*' } }, b: { conflicts: { a: '*' } } });
  expect(loadedIn(mods)).toEqual(['b']);
  mods.setOrder(['b', 'a']);
  expect(loadedIn(mods)).toEqual(['a']);
});

test('disabling a mod takes out those that need it, until it is enabled', async () => {
  const { mods } = await open({ a: { dependencies: { b: '*' } }, b: {} }, { strict: true });
  mods.disable('b');
  await mods.rescan();
  expect([mods.exists('x'), reasonsIn(mods)]).toEqual([false, { a: 'dependency-left-out', b: 'disabled' }]);
  mods.enable('b');
  expect(mods.readFileSync('x', 'utf8')).toBe('a');
});

test('with strict, a missing dependency is an error', async () => {
  await expect(open({ a: { dependencies: { b: '*' } } }, { strict: true })).rejects.toMatchObject({
    code: 'ERR_VFS_MOD',
    source: 'a',
  });
});

const declare = (name, fields) => ({
  name,
  manifest: { id: name, dependencies: {}, optionalDependencies: {}, conflicts: {}, ...fields },
});

test('a chain of any length is ordered', () => {
  const mods = Array.from({ length: 20_000 }, (_, at) =>
    declare(`m${at}`, at < 19_999 ? { dependencies: { [`m${at + 1}`]: '*' } } : {}),
  );
  expect(resolveMods(mods, new Map()).map(({ name }) => name)).toEqual(
    mods.map(({ name }) => name).reverse(),
  );
});

test('for random graphs the order is right, and every reason is true', () => {
  const relations = (maxKeys) =>
    fc.dictionary(fc.constantFrom(...'abcdefghi'), fc.constantFrom('*', '*', '^1', '^2'), { maxKeys });
  const fields = fc.record({
    version: fc.constantFrom('1.0.0', '1.0.0', '2.0.0'),
    dependencies: fc.oneof(relations(0), relations(2)),
    optionalDependencies: relations(2),
    conflicts: fc.oneof(relations(0), relations(1)),
  });
  const graphs = fc.tuple(
    fc.shuffledSubarray([...'abcdefgh'], { minLength: 6 }),
    fc.array(fields, { minLength: 8 }),
  );
  const check = ([names, manifests]) => {
    const mods = names.map((name, at) => declare(name, manifests[at]));
    const reasons = new Map();
    const order = resolveMods(mods, reasons);
    const loaded = order.filter((mod) => !reasons.has(mod));
    const among = (list, id) => list.find(({ name }) => name === id);
    const fits = (mod, range) => range === '*' || mod.manifest.version[0] === range[1];
    const linked = (mod, field, list) =>
      Object.keys(mod.manifest[field]).flatMap((id) => among(list, id) ?? []);
    const reach = (from, list, kinds) => {
      const next = (mod) => kinds.flatMap((kind) => linked(mod, kind, list));
      const reached = new Set(next(from));
      for (const mod of reached) next(mod).forEach((one) => reached.add(one));
      return reached;
    };
    const objects = (
      mod,
      { name },
      other = among(mods, name),
      { conflicts, optionalDependencies } = mod.manifest,
    ) =>
      mod !== other &&
      ((name in conflicts && fits(other, conflicts[name])) ||
        (name in optionalDependencies && !fits(other, optionalDependencies[name])));
    const canLoad = (mod) =>
      !reach(mod, mods, ['dependencies']).has(mod) &&
      Object.entries(mod.manifest.dependencies).every(
        ([id, range]) => among(loaded, id) && fits(among(loaded, id), range),
      ) &&
      loaded.every((other) => !objects(mod, other) && !objects(other, mod));

    expect(order.map(({ name }) => name).sort()).toEqual(names.toSorted());
    for (const mod of mods) expect([mod.name, !reasons.has(mod)]).toEqual([mod.name, canLoad(mod)]);
    const both = ['dependencies', 'optionalDependencies'];
    for (const mod of loaded) {
      const optional = linked(mod, 'optionalDependencies', loaded).filter(
        (one) => !reach(one, loaded, both).has(mod),
      );
      for (const lower of [...linked(mod, 'dependencies', loaded), ...optional])
        expect(loaded.indexOf(lower)).toBeLessThan(loaded.indexOf(mod));
    }
    // The player's order holds among the mods that nothing needs, and an order that is right stays as it is.
    const isFree = (mod) => !loaded.some((other) => reach(other, loaded, both).has(mod));
    expect(order.filter(isFree)).toEqual(mods.filter(isFree));
    expect(resolveMods(loaded, new Map())).toEqual(loaded);
  };
  fc.assert(fc.property(graphs, check), {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: 500 * Number(process.env.FUZZ_RUNS ?? 1),
  });
});

test('what follows a dot in the name of a folder is no extension', async () => {
  const { mods, warnings } = await modsIn(
    {
      'hd.rocks/x': '',
      'hd.trees/x': '',
      ...withManifests({ a: { dependencies: ['hd.trees'], conflicts: ['hd'] }, b: { id: 'hd' } }),
      'load-order.txt': '-hd',
    },
    { manifest: 'mod.json' },
  );
  expect([reasonsIn(mods), warnings]).toEqual([{ b: 'disabled' }, []]);
});
