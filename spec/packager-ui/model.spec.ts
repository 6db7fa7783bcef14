// Random edits, changes on the disk and to layers, undo, builds and saves, through the server and against a plain model.
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { openProject, openStorage } from '../../index.js';
import { emptyTree, folderOf, inFolder, nameOf, withListing } from '../../packager-ui/page/tree.js';
import { contentsOf, noise, tempFolder, until, writeTree } from '../support/trees.js';
import { startPackager } from './running-packager.js';

const STEPS = 120;
const FOLDERS = ['', 'a', 'b', 'a/c'];
const NAMES = ['one.txt', 'two.txt', 'three.txt', 'four.psd', 'five.psd'];
const EXTRAS = { 'six.txt': 'extra', 'one.txt': 'extra one', 'seven.psd': 'extra layers' };
const MODS = {
  dark: { 'one.txt': 'darkest', 'a/dark.txt': '' },
  snow: { 'one.txt': 'snowy', 'a/two.txt': 'snowed in' },
};
const DLC = { 'one.txt': 'more to play', 'b/dlc.txt': 'dlc' };
const XML = `<VFS><FilesSource Type="Mods" Path="mods"/><FilesSource Type="HardDisk" Path="dlc" Optional="true"/>
  <FilesSource Type="HardDisk" Path="art"/></VFS>`;

const isIn = (folder, path) => path === folder || path.startsWith(`${folder}/`);

/** What the Packager should hold, with no cache and no shortcut. */
class Model {
  disk = { 'one.txt': '1', 'a/two.txt': '22', 'b/four.psd': '4444' };
  isAway = false;
  hasDlc = false;
  installed = new Set();
  /** The last wins. */
  loadOrder = Object.keys(MODS);
  steps = [{ edits: [], exclude: [] }];
  at = 0;
  /** Of the last build. Undo leaves it. */
  format = undefined;
  hasFile = false;
  saved = this.state;

  /** Without a project file, a plain build is no work to lose. */
  get state() {
    return JSON.stringify([this.now, this.hasFile ? this.format : undefined]);
  }

  get now() {
    return this.steps[this.at];
  }

  /** The layers that are there and ship. */
  get shipping() {
    const { layers = ['dlc', 'art'] } = this.now;
    return ['mods', ...(this.hasDlc ? ['dlc'] : []), 'art'].filter((name) => layers.includes(name));
  }

  get files() {
    const mods = this.loadOrder.filter((name) => this.installed.has(name)).map((name) => MODS[name]);
    const layers = { mods, dlc: [DLC], art: this.isAway ? [] : [this.disk] };
    const lowestFirst = this.shipping.reverse().flatMap((name) => layers[name]);
    const files = new Map(lowestFirst.flatMap(Object.entries));
    for (const { add, from, to } of this.now.edits) {
      if (add) files.set(to, EXTRAS[add]);
      const going = [...files].filter(([path]) => from && isIn(from, path));
      for (const [path] of going) files.delete(path);
      for (const [path, text] of to ? going : []) files.set(to + path.slice(from.length), text);
    }
    return Object.fromEntries([...files].filter(([path]) => !this.hides(path)));
  }

  hides(path) {
    return this.now.exclude.length > 0 && path.endsWith('.psd');
  }

  push(changes) {
    this.steps.splice(this.at + 1, Infinity, { ...this.now, ...changes });
    this.at++;
  }

  edit(edit) {
    this.push({ edits: [...this.now.edits, edit] });
  }
}

const RUNS = [...[1, 2, 3].map((seed) => [seed, 'art']), ...[4, 5, 6].map((seed) => [seed, 'game.xml'])];

test.each(RUNS)('seed %i, %s: what is shown, built and saved is what the model has', async (seed, input) => {
  const model = new Model();
  const root = tempFolder({ 'game.xml': XML, 'mods/load-order.txt': model.loadOrder.join('\n') });
  writeTree(join(root, 'art'), model.disk);
  writeTree(join(root, 'extra'), EXTRAS);
  const { call } = await startPackager(root, input);
  const dice = noise(10 * STEPS, seed).values();
  const pick = (list) => list[dice.next().value % list.length];
  const art = () => join(root, model.isAway ? 'away' : 'art');
  let [tree, work, written] = [emptyTree(), undefined, 0];

  /** Gives the code of a failure. The tree is kept as a page keeps it, from what has changed. */
  async function send(name, body = {}) {
    const { result, failure } = await call(name, { since: tree.version, seen: work?.step, ...body });
    if (result) [tree, work] = [withListing(tree, result.listing), result.work];
    return failure?.code;
  }
  async function attempt(name, body, refusal, edit) {
    expect(await send(name, { ...body, replace: true })).toBe(refusal || undefined);
    if (!refusal) model.edit(edit);
  }
  function changeDisk() {
    const path = inFolder(pick(FOLDERS), pick(NAMES));
    if (path in model.disk && pick([true, false])) {
      delete model.disk[path];
      rmSync(join(art(), path));
    } else writeTree(art(), { [path]: (model.disk[path] = 'x'.repeat(20 + written++)) });
  }
  const anything = () => pick([...tree.byPath.keys()].filter(Boolean).sort());
  const shownSizes = () => Object.fromEntries(tree.files.map(({ path, size }) => [path, size]));
  const modelSizes = () =>
    Object.fromEntries(Object.entries(model.files).map(([path, text]) => [path, text.length]));
  const putOrRemove = (folder, files) =>
    files ? writeTree(join(root, folder), files) : rmSync(join(root, folder), { recursive: true });
  /** The Packager must notice by itself. The refresh is for a change that shows in no file. */
  async function followed() {
    await until(async () => (await send('view'), isDeepStrictEqual(shownSizes(), modelSizes())));
    await send('refresh');
  }

  const folderMoves = {
    unplug() {
      const from = art();
      model.isAway = !model.isAway && pick([true, false]);
      renameSync(from, art());
      return send('refresh');
    },
  };
  const layerMoves = {
    installMod() {
      const name = pick(Object.keys(MODS));
      putOrRemove(`mods/${name}`, !model.installed.delete(name) && model.installed.add(name) && MODS[name]);
      return followed();
    },
    reorderMods() {
      writeFileSync(join(root, 'mods/load-order.txt'), model.loadOrder.reverse().join('\n'));
      return followed();
    },
    installDlc() {
      putOrRemove('dlc', (model.hasDlc = !model.hasDlc) && DLC);
      return followed();
    },
    async shipLayer() {
      const name = pick(model.hasDlc ? ['mods', 'mods', 'dlc'] : ['mods']);
      const ships = !model.shipping.includes(name);
      const names = ['mods', 'dlc', 'art'].filter((one) =>
        one === name ? ships : model.shipping.includes(one),
      );
      const isUsual = String(names) === (model.hasDlc ? 'dlc,art' : 'art');
      const away = !model.hasDlc && model.now.layers?.includes('dlc') ? ['dlc'] : [];
      model.push({ layers: isUsual ? undefined : [...names, ...away] });
      expect(await send('shipLayer', { name, ships })).toBeUndefined();
    },
  };
  const moves = {
    ...(input === 'art' ? folderMoves : layerMoves),
    changeDisk: () => (changeDisk(), send('refresh')),
    add() {
      const [add, into] = [pick(Object.keys(EXTRAS)), pick(FOLDERS)];
      const edit = { add, to: inFolder(into, add) };
      return attempt('add', { paths: [join(root, 'extra', add)], into }, model.hides(add) && 'EINVAL', edit);
    },
    rename() {
      const [from, name] = [pick(Object.keys(model.files).sort()), pick(NAMES)];
      const to = from && inFolder(folderOf(from), name);
      const refusal = (to in model.files && 'EEXIST') || (model.hides(name) && 'EINVAL');
      return to !== from && attempt('rename', { path: from, name }, refusal, { from, to });
    },
    move() {
      const [from, into] = [anything(), pick(FOLDERS)];
      if (!from || folderOf(from) === into || isIn(inFolder(into, nameOf(from)), from)) return undefined;
      const edit = { from, to: inFolder(into, nameOf(from)) };
      return attempt('move', { paths: [from], into }, isIn(from, into) && 'EINVAL', edit);
    },
    remove() {
      const from = anything();
      return from && attempt('remove', { paths: [from] }, false, { from });
    },
    exclude() {
      model.push({ exclude: model.now.exclude.length > 0 ? [] : ['*.psd'] });
      return send('configure', { exclude: model.now.exclude });
    },
    undo: () => ((model.at = Math.max(0, model.at - 1)), send('undo')),
    redo: () => ((model.at = Math.min(model.steps.length - 1, model.at + 1)), send('redo')),
    async build() {
      // The Packager is not told, and may not have noticed yet.
      changeDisk();
      const format = pick(['jpak', 'jpak', 'zip']);
      const output = join(root, `out.${format}`);
      const { failure } = await call('build', { output, format, encrypt: false, replace: true });
      if (Object.keys(model.files).length > 0 || !failure) {
        expect(failure).toBeUndefined();
        model.format = format;
        expect(contentsOf(await openStorage(readFileSync(output)))).toEqual(model.files);
      }
      await send('view', { seen: undefined });
    },
    async save() {
      expect(await send('saveProject', { path: 'game.json' })).toBeUndefined();
      model.hasFile = true;
      model.saved = model.state;
      const { source } = await openProject(join(root, 'game.json'), { lenient: true, onWarning() {} });
      expect(contentsOf(source)).toEqual(model.files);
      await source.close();
      if (pick([true, true, false])) return;
      Object.assign(model, { steps: [model.now], at: 0 });
      expect(await send('open', { path: 'game.json' })).toBeUndefined();
    },
  };

  await send('view');
  for (let step = 0; step < STEPS; step++) {
    const move = pick(Object.keys(moves));
    await moves[move]();
    const shown = shownSizes();
    expect({ step, move, shown, unsaved: work.unsaved, canUndo: !!work.undo, canRedo: !!work.redo }).toEqual({
      step,
      move,
      shown: modelSizes(),
      unsaved: model.saved !== model.state,
      canUndo: model.at > 0,
      canRedo: model.at < model.steps.length - 1,
    });
  }
});
