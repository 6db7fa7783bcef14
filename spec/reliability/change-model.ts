// A plain model of the calls that change files, on a map of key to text or FOLDER. It shares no code with the library.
import fc from 'fast-check';
import { FOLDER, keyOf, parentsOf } from './model.js';

const name = fc.constantFrom('a', 'A', 'b', '\u00e9', 'E\u0301');
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
const text = fc.constantFrom('1', '2', '3', '');

/** A method's name and its arguments. */
export const call = fc.oneof(
  fc.tuple(fc.constant('writeFile'), path, text, fc.record({ flag: fc.constantFrom('w', 'wx', 'a') })),
  fc.tuple(fc.constant('appendFile'), path, text),
  fc.tuple(fc.constant('rename'), path, path),
  fc.tuple(fc.constant('copy'), path, path),
  fc.tuple(fc.constant('remove'), path, fc.record({ recursive: fc.boolean() })),
);

/** Two of the texts are given in the other forms of data, one of them a stream that takes its time. */
function asData(parameter) {
  async function* slowly() {
    yield await new Promise((resolve) => setImmediate(resolve, parameter));
  }
  if (parameter === '2') return new Blob([parameter]);
  return parameter === '3' ? ReadableStream.from(slowly()) : parameter;
}

/** Makes all calls at once, and gives whether each succeeded. Any failure but a refusal is thrown. */
export function issue(source, calls) {
  const isRefusal = ({ code }) => /^E(NOENT|EXIST|ISDIR|NOTDIR|NOTEMPTY|INVAL|ROFS|XDEV|BUSY)$/.test(code);
  const outcomeOf = ([method, ...parameters]) =>
    source[method](...parameters.map(asData)).then(
      () => true,
      (error) => (isRefusal(error) ? false : Promise.reject(error)),
    );
  return Promise.all(calls.map(outcomeOf));
}

const treeAt = (model, top) => [...model].filter(([key]) => `${key}/`.startsWith(`${top}/`));

/** Puts the entries in, with their parents, unless a file and a folder would meet. */
function put(model, entries) {
  const all = entries.flatMap((entry) => [...parentsOf(entry[0]).map((folder) => [folder, FOLDER]), entry]);
  if (all.some(([key, value]) => model.has(key) && (model.get(key) === FOLDER) !== (value === FOLDER)))
    return false;
  all.forEach(([key, value]) => model.set(key, value));
  return true;
}

/** Changes the model as the call should, and returns whether it is allowed. */
export function apply(model, [method, asked, second, options]) {
  const key = keyOf(asked);
  const tree = treeAt(model, key);
  if (method === 'writeFile' || method === 'appendFile') {
    const flag = method === 'appendFile' ? 'a' : options?.flag;
    if (model.get(key) === FOLDER || (flag === 'wx' && model.has(key))) return false;
    return put(model, [[key, (flag === 'a' ? (model.get(key) ?? '') : '') + second]]);
  }
  if (tree.length === 0) return false;
  if (method === 'remove')
    return (tree.length === 1 || !!second?.recursive) && tree.every(([one]) => model.delete(one));
  const to = keyOf(second);
  if (to === key) return method === 'rename' || model.get(key) !== FOLDER;
  if (to.startsWith(`${key}/`) || (method === 'rename' && treeAt(model, to).length > 1)) return false;
  const moved = tree.map(([one, value]) => [to + one.slice(key.length), value]);
  return put(model, moved) && (method === 'copy' || tree.every(([one]) => model.delete(one)));
}
