// The option `imports`: objects of the game, as modules.
import { VfsError, printable } from '../../../index.js';
import type { ModuleHost } from './module-host.js';
import { isInSource } from './module-text.js';

/** A module's text can reach only globals, so it finds its object through this list. */
const OBJECTS = 'jade-vfs.imports';

/** By the name that a module imports. */
export type Imports = Readonly<Record<string, object>>;

/** The modules for one set of names and objects. */
export class GameModules {
  readonly #objects: Map<string, object>;
  readonly #urls = new Map<string, string>();

  constructor(
    private readonly host: ModuleHost,
    imports: Imports,
  ) {
    if (Object.prototype.toString.call(imports) !== '[object Object]')
      throw new VfsError('EINVAL', '"imports" maps names to objects, as in { "game:api": api }.');
    this.#objects = new Map(Object.entries(imports));
    for (const [name, object] of this.#objects) {
      if (Object(object) === object && !isInSource(name)) continue;
      const advice = 'A name such as "game:api" must be no path, and must stand for an object or a function.';
      throw new VfsError('EINVAL', printable(`"imports" cannot have "${name}". ${advice}`));
    }
  }

  /** Whether both give the same objects for the same names. */
  equals(other: GameModules): boolean {
    const own = [...this.#objects];
    return (
      own.length === other.#objects.size && own.every(([name, object]) => other.#objects.get(name) === object)
    );
  }

  /** `undefined` for a name that is not mapped. The default export is the object, unless that has a `default`. */
  urlOf(name: string): string | undefined {
    const object = this.#objects.get(name);
    if (object && !this.#urls.has(name)) {
      const objects = ((globalThis as Record<symbol, unknown[]>)[Symbol.for(OBJECTS)] ??= []);
      const keys = Object.keys(object).map((key) => JSON.stringify(key));
      const text = [
        `const object = globalThis[Symbol.for('${OBJECTS}')][${objects.push(object) - 1}];`,
        ...keys.map((key, at) => `const value${at} = object[${key}]; export { value${at} as ${key} };`),
        keys.includes('"default"') ? '' : 'export default object;',
      ];
      this.#urls.set(
        name,
        this.host.define(text.join('\n'), `jade-vfs:/${encodeURIComponent(name)}`, undefined),
      );
    }
    return this.#urls.get(name);
  }
}
