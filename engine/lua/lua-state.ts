import { type FileSource, normalizePath } from '../../index.js';
import { checkOptions } from '../../lib/check-options.js';
import type { Untyped } from '../assets/asset-types.js';
import type { Loader } from '../assets/loader.js';
import { LuaModules } from './modules.js';
import { type LuaOptions, Sandbox } from './sandbox.js';

/**
 * A Lua state that reads its modules from a source, and has no `io`, `os` or `debug`. Results are copied into
 * JavaScript, where Lua's functions can be called. Remote files must be preloaded first.
 */
export class LuaState {
  readonly #sandbox: Sandbox;

  constructor(source: FileSource, options: LuaOptions) {
    checkOptions(options, 'new LuaState');
    this.#sandbox = new Sandbox(new LuaModules(source, options), options);
  }

  /** As in Lua: a module runs once. */
  require<Value = Untyped>(name: string): Value {
    return this.#sandbox.require(name) as Value;
  }

  /** Runs the file at a path, each time, and gives what it returns. */
  run<Value = Untyped>(path: string): Value {
    return this.#sandbox.run(normalizePath(path)) as Value;
  }
}

/**
 * Loads a `.lua` file as what it returns. Each runs in a state of its own, and reloads when a module that it has
 * required changes. Modules that are required by a literal name need no preloading.
 */
export function luaLoader(options: LuaOptions): Loader {
  checkOptions(options, 'luaLoader');
  return {
    endings: ['.lua'],
    async load(file) {
      const modules = new LuaModules(file.source, options);
      modules.onLookUp = file.watch;
      await modules.fetch(file.path, file.bytes);
      return new Sandbox(modules, options).run(file.path);
    },
  };
}
