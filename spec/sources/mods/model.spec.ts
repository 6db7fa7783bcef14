// Random installs, upgrades, renames, choices and restarts, against a list of ids and a set of those that are off.
import fc from 'fast-check';
import { HardDiskSource, MemorySource, openMods } from '../../../index.js';
import { zipOf } from '../../support/mods.js';
import { tempFolder } from '../../support/trees.js';

const IDS = ['a', 'b', 'c', 'd'];
/** Some are another mod's id, without their extension. */
const NAMES = ['a.zip', 'b.zip', 'mod.zip', 'x-1.zip', 'x-2.zip', '-y.zip', 'z #1.zip'];

const id = fc.constantFrom(...IDS);
const name = fc.constantFrom(...NAMES);
const step = (type, fields = {}) => fc.record({ type: fc.constant(type), id, ...fields });
const steps = fc.array(
  fc.oneof(
    { weight: 3, arbitrary: step('install', { name, version: fc.integer({ min: 1, max: 9 }) }) },
    step('upgradeByHand', { name, keepsOld: fc.boolean() }),
    step('rename', { name }),
    step('uninstall'),
    { weight: 3, arbitrary: step('switch', { isOn: fc.boolean(), byId: fc.boolean() }) },
    step('order', { ids: fc.shuffledSubarray(IDS) }),
    step('profile', { ids: fc.shuffledSubarray(IDS) }),
    step('save'),
    step('restart'),
  ),
  { minLength: 25, maxLength: 40 },
);

const without = (ids, gone) => ids.filter((one) => !gone.includes(one));

/** `saved` is what the load order would say, and `now` is that with the choices since. */
class Model {
  /** By file name. */
  files = new Map();
  saved = { order: [], off: [] };
  now = { order: [], off: [] };

  copiesOf = (id) =>
    [...this.files].filter(([, mod]) => mod.id === id).sort(([, a], [, b]) => b.version - a.version);
  installed = (ids) => ids.filter((id) => this.copiesOf(id).length > 0);

  get loaded() {
    return this.installed(without(this.now.order, this.now.off)).map(
      (id) => `${id} ${this.copiesOf(id)[0][1].version}`,
    );
  }
}

const bytesOf = ({ id, version }) => zipOf({ x: `${id} ${version}` }, { id, version: `${version}` });

async function play(script, folder, store) {
  const open = () => openMods(folder, { manifest: 'mod.json', onWarning() {} });
  const model = new Model();
  let mods = await open();
  const save = async () => {
    await mods.saveOrder();
    model.saved = structuredClone(model.now);
  };
  const actions = {
    async install({ id, name, version }) {
      const isNew = model.copiesOf(id).length === 0;
      const info = await mods.install(new File([await bytesOf({ id, version })], name));
      for (const [old] of model.copiesOf(id)) model.files.delete(old);
      expect(info.name === name).toBe(!model.files.has(name));
      model.files.set(info.name, { id, version });
      if (!isNew) return;
      // A mod that was off when it went keeps a line, whose place is not promised.
      if (model.saved.off.includes(id) || model.now.off.includes(id))
        mods.setOrder([...model.installed(without(model.now.order, [id])), id].map((one) => `id:${one}`));
      for (const state of [model.saved, model.now]) state.order = [...without(state.order, [id]), id];
      if (model.saved.off.includes(id) || model.now.off.includes(id)) await save();
    },
    async upgradeByHand({ id, name, keepsOld }, [old, { version }]) {
      if (model.files.has(name)) return;
      // Until a save the place of a mod follows from its name.
      await save();
      await store.writeFile(name, await bytesOf({ id, version: version + 1 }));
      model.files.set(name, { id, version: version + 1 });
      if (!keepsOld && model.files.delete(old)) await store.remove(old);
      await mods.rescan();
    },
    async rename({ name }, [old, mod]) {
      if (model.files.has(name)) return;
      await save();
      await store.rename(old, name);
      model.files.set(name, mod).delete(old);
      await mods.rescan();
    },
    async uninstall({ id }) {
      await mods.uninstall(`id:${id}`);
      for (const [old] of model.copiesOf(id)) model.files.delete(old);
    },
    switch({ id, isOn, byId }) {
      mods[isOn ? 'enable' : 'disable'](byId ? `id:${id}` : model.copiesOf(id).at(-1)[0]);
      model.now.off = [...without(model.now.off, [id]), ...(isOn ? [] : [id])];
    },
    order({ ids }) {
      mods.setOrder(model.installed(ids).map((id) => model.copiesOf(id)[0][0]));
      model.now.order = [...model.installed(ids), ...without(model.now.order, model.installed(ids))];
    },
    profile({ ids }) {
      const here = model.installed(ids);
      expect(mods.applyProfile([...here, 'far'].map((id) => ({ id })))).toEqual({ missing: ['far'] });
      model.now.order = [...here, ...without(model.now.order, here)];
      model.now.off = [...without(model.now.off, here), ...without(model.installed(IDS), here)];
    },
    save,
    async restart() {
      await mods.close();
      mods = await open();
      model.now = structuredClone(model.saved);
    },
  };
  try {
    for (const one of script) {
      const [copy] = model.copiesOf(one.id);
      if (!copy && ['upgradeByHand', 'rename', 'uninstall', 'switch'].includes(one.type)) continue;
      await actions[one.type](one, copy);
      expect({
        loaded: mods.sources.map((layer) => layer.readFileSync('x', 'utf8')).reverse(),
        files: without(store.getFiles(), ['load-order.txt']).sort(),
      }).toEqual({ loaded: model.loaded, files: [...model.files.keys()].sort() });
    }
  } finally {
    await mods.close();
  }
}

const check = (runs, run) =>
  fc.assert(fc.asyncProperty(steps, run), {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: runs * Number(process.env.FUZZ_RUNS ?? 1),
  });

test(
  'mods in a source equal a plain model',
  () =>
    check(60, (script) => {
      const store = new MemorySource();
      return play(script, store, store);
    }),
  120_000,
);

test(
  'mods on a disk equal a plain model',
  () =>
    check(8, (script) => {
      const folder = tempFolder();
      return play(script, folder, new HardDiskSource(folder, { writable: true }));
    }),
  120_000,
);
