// Random edits of sources, of what they make and of the rules, through the server and against a plain model.
import { readFileSync, rmSync } from 'node:fs';
import { extname, join } from 'node:path';
import { openStorage } from '../../index.js';
import { emptyTree, folderOf, inFolder, nameOf, trailOf, withListing } from '../../packager-ui/page/tree.js';
import { contentsOf, noise, tempFolder, writeTree } from '../support/trees.js';
import { PLAIN, startPackager } from './running-packager.js';

const STEPS = 150;
const FOLDERS = ['', 'a', 'b', 'a/c'];
const NAMES = ['one.split', 'two.split', 'one.join', 'two.join', 'note.txt'];
const EXTRAS = { 'one.split': 'extra', 'three.join': 'extra sprite', 'one.left': 'in the way' };
const ENDINGS = ['split', 'join'];

/** One makes two files of each source, and the other one file of all the sources of a folder. */
const PLUGIN = `const folderOf = ({ path }) => path.replace(/[^/]*$/, '');
export default { importers: [
  { id: 'split', label: 'Split', endings: ['.split'],
    convert: ({ name, bytes }) => ({ [name + '.left']: bytes, [name + '.right']: bytes }) },
  { id: 'join', label: 'Join', endings: ['.join'],
    plan: (all) => [...new Set(all.map(folderOf))].map((folder) => {
      const files = all.filter((file) => folderOf(file) === folder);
      const convert = async () =>
        ({ [folder + 'page']: Buffer.concat(await Promise.all(files.map((file) => file.read()))) });
      return { files, convert };
    }) },
] };`;

const isIn = (folder, path) => path === folder || path.startsWith(`${folder}/`);
const moved = (path, { from, to }) => (isIn(from, path) ? to + path.slice(from.length) : path);

/** What a step of the history shows. A rule is an importer's `type`, and the `folder` that it is for, if any. */
function outcomeOf(disk, { edits, rules }) {
  const raw = new Map(Object.entries(disk));
  for (const edit of edits) {
    if (edit.add) raw.set(edit.to, EXTRAS[edit.add]);
    const going = [...raw].filter(([path]) => edit.from && isIn(edit.from, path));
    for (const [path] of going) raw.delete(path);
    for (const [path, text] of edit.to ? going : []) raw.set(moved(path, edit), text);
  }
  const groups = new Map();
  for (const path of [...raw.keys()].sort()) {
    const rule = rules.find(({ type, folder }) => path.endsWith(type) && (!folder || isIn(folder, path)));
    if (!rule) continue;
    const made =
      rule.type === 'join'
        ? [inFolder(folderOf(path), 'page')]
        : ['left', 'right'].map((side) => path.replace(/split$/, side));
    groups.set(made[0], { from: [...(groups.get(made[0])?.from ?? []), path], made });
  }
  const sound = [...groups.values()].filter(({ made }) => !made.some((path) => raw.has(path)));
  const files = new Map(raw);
  for (const { from, made } of sound) {
    for (const path of from) files.delete(path);
    for (const path of made) files.set(path, from.map((source) => raw.get(source)).join(''));
  }
  return {
    files: Object.fromEntries(files),
    groups: sound,
    taken: [...groups.values()].flatMap(({ from }) => from),
    sources: sound.flatMap(({ from }) => from).sort(),
    failures: groups.size - sound.length,
  };
}

test.each([1, 2, 3])('seed %i: imports show, follow and build as the model has it', async (seed) => {
  const disk = { 'one.split': '1', 'a/two.split': '22', 'a/one.join': '333', 'a/two.join': '4444' };
  const root = tempFolder({ 'plugin.mjs': PLUGIN });
  writeTree(join(root, 'art'), disk);
  writeTree(join(root, 'extra'), EXTRAS);
  const { call } = await startPackager(root, 'art', '--plugin', './plugin.mjs');
  const dice = noise(10 * STEPS, seed).values();
  const pick = (list) => list[dice.next().value % list.length];
  const history = [{ edits: [], rules: [] }];
  let [at, tree, work, written] = [0, emptyTree(), undefined, 0];
  const now = () => outcomeOf(disk, history[at]);
  const push = (step) => history.splice(++at, Infinity, step);
  const withEdits = (...edits) => ({ ...history[at], edits: [...history[at].edits, ...edits] });
  const isMade = (path) => now().groups.some(({ made }) => made.includes(path));

  async function send(name, body = {}) {
    const { result, failure } = await call(name, { since: tree.version, replace: true, ...body });
    if (result) [tree, work] = [withListing(tree, result.listing), result.work];
    return failure?.code;
  }
  const anything = () =>
    pick([...new Set([...Object.keys(now().files), ...now().sources].flatMap(trailOf))].sort());

  async function relocate(name, body, edit) {
    const { groups, taken, failures } = now();
    const isMoving = (path) => isIn(edit.from, path);
    if (groups.some(({ from, made }) => made.some(isMoving) && !from.every(isMoving)) || isMade(edit.to))
      return expect(await send(name, body)).toBe('EINVAL');
    const rules = history[at].rules.map((rule) => ({
      ...rule,
      folder: rule.folder && moved(rule.folder, edit),
    }));
    const step = { ...withEdits(edit), rules };
    const next = outcomeOf(disk, step);
    if (next.failures > failures) return expect(await send(name, body)).toBe('EEXIST');
    const keepsRule = (path, to = moved(path, edit)) =>
      next.taken.includes(to) && extname(to) === extname(path);
    const asks = taken.some((path) => isMoving(path) && !keepsRule(path));
    if (asks) expect(await send(name, body)).toBe('UNIMPORTS');
    expect(await send(name, { ...body, unimport: asks })).toBeUndefined();
    push(step);
  }

  const moves = {
    setRules() {
      const rules = ENDINGS.map((type) => ({ type, folder: pick(['', '', 'a', 'b']) }));
      push({ ...history[at], rules });
      const imports = rules.map(({ type, folder }) => ({
        type,
        pattern: folder ? `${folder}/**` : undefined,
      }));
      return send('configure', { imports });
    },
    changeDisk() {
      const path = inFolder(pick(FOLDERS), pick(NAMES));
      if (path in disk && pick([true, false])) {
        delete disk[path];
        rmSync(join(root, 'art', path));
      } else writeTree(join(root, 'art'), { [path]: (disk[path] = 'x'.repeat(20 + written++)) });
      return send('refresh');
    },
    async add() {
      const [add, into] = [pick(Object.keys(EXTRAS)), pick(FOLDERS)];
      const to = inFolder(into, add);
      const step = withEdits({ add, to });
      const refusal = isMade(to) ? 'EINVAL' : outcomeOf(disk, step).failures > now().failures && 'EEXIST';
      expect(await send('add', { paths: [join(root, 'extra', add)], into })).toBe(refusal || undefined);
      if (!refusal) push(step);
    },
    rename() {
      const from = anything();
      if (!from) return undefined;
      const name = pick(tree.byPath.get(from).children ? ['a', 'b', 'd'] : NAMES);
      const to = inFolder(folderOf(from), name);
      return tree.byPath.has(to) || relocate('rename', { path: from, name }, { from, to });
    },
    move() {
      const [from, into] = [anything(), pick(FOLDERS)];
      const to = from && inFolder(into, nameOf(from));
      if (!from || isIn(to, from) || isIn(from, into)) return undefined;
      return relocate('move', { paths: [from], into }, { from, to });
    },
    async remove() {
      const path = anything();
      if (!path) return;
      const group = now().groups.find(({ made }) => made.includes(path));
      if (group?.made.length > 1) expect(await send('remove', { paths: [path] })).toBe('EINVAL');
      expect(await send('remove', { paths: group?.made ?? [path] })).toBeUndefined();
      push(withEdits(...(group?.from ?? [path]).map((from) => ({ from }))));
    },
    undo: () => ((at = Math.max(0, at - 1)), send('undo')),
    redo: () => ((at = Math.min(history.length - 1, at + 1)), send('redo')),
    async build() {
      const { files, failures } = now();
      if (Object.keys(files).length === 0) return;
      const output = join(root, 'out.jpak');
      const { failure } = await call('build', { ...PLAIN, output, replace: true });
      expect(failure?.code).toBe(failures > 0 ? 'ERR_VFS_IMPORT' : undefined);
      if (!failure) expect(contentsOf(await openStorage(readFileSync(output)))).toEqual(files);
    },
  };

  await send('view');
  for (let step = 0; step < STEPS; step++) {
    const move = step === 0 ? 'setRules' : pick(Object.keys(moves));
    await moves[move]();
    const { files, sources, failures } = now();
    expect({
      step,
      move,
      sizes: Object.fromEntries(tree.files.map(({ path, size }) => [path, size])),
      sources: [...tree.byPath.values()].flatMap(({ path, isSource }) => (isSource ? path : [])).sort(),
      failures: work.importFailures.length,
    }).toEqual({
      step,
      move,
      sizes: Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.length])),
      sources,
      failures,
    });
  }
});
