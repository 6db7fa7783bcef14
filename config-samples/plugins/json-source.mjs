// A source type that mounts a JSON file: an object is a folder, null is a deletion mark, and any other
// value is a text file.
import { readFile } from 'node:fs/promises';
import { BytesStream, FileSource } from 'jade-vfs';

function describe(path, value) {
  if (value === null) return { path, type: 'deleted' };
  if (typeof value === 'object') return { path, type: 'directory', children: value };
  const bytes = new TextEncoder().encode(String(value));
  return { path, type: 'file', size: bytes.length, bytes };
}

export class JsonSource extends FileSource {
  #root;

  constructor(tree, { name } = {}) {
    super({ name, defaultName: 'Json' });
    this.#root = describe('', tree);
  }

  lookUp(path) {
    let found = this.#root;
    for (const name of path === '' ? [] : path.split('/')) {
      if (!Object.hasOwn(found.children ?? {}, name)) return undefined;
      found = describe(path, found.children[name]);
    }
    return found;
  }

  listFolder({ path, children }) {
    return Object.entries(children).map(([name, value]) => describe(path ? `${path}/${name}` : name, value));
  }

  openFound(file) {
    return new BytesStream(file.bytes);
  }

  get namesAreFixed() {
    return true;
  }
}

/** @type {import('jade-vfs').Plugin} */
export default {
  sources: [
    {
      id: 'Json',
      label: 'Text files in a JSON file',
      options: [{ name: 'path', label: 'JSON file', type: 'string', required: true }],
      async create({ path }, { name, resolvePath }) {
        const text = new TextDecoder().decode(await readFile(resolvePath(path)));
        return new JsonSource(JSON.parse(text), { name });
      },
    },
  ],
};
