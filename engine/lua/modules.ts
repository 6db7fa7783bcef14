import { type Bytes, type FileSource, VfsError, normalizePath } from '../../index.js';
import { checkOptions } from '../../lib/check-options.js';
import { reportMissing } from '../../lib/services/supervise-reads.js';
import { assertSource } from '../assert-source.js';
import { quoted } from '../asset-error.js';
import { decodeText } from '../decode-text.js';
import {
  type Fengari,
  type LuaThread,
  fengariOf,
  luaString,
  raise,
  runningFiles,
  textOf,
} from './fengari.js';

/** How `require` finds and reads modules. */
export interface RequireOptions {
  fengari: Fengari;
  /** Where modules are, with `?` for the name, as in `Scripts:?.lua`. Default: `?.lua` and `?/init.lua`. */
  paths?: readonly string[];
  /** Lets precompiled chunks load. Lua does not check them, so allow it only for files that you trust. */
  allowPrecompiled?: boolean;
}

/** The first byte of a precompiled chunk. */
const ESCAPE = 0x1b;
const LITERAL_REQUIRE = /\brequire\s*[(,]?\s*(["'])([^"'\n]+)\1/g;

/** The Lua files of a source: finds them by module name, and compiles them. */
export class LuaModules {
  readonly fengari: Fengari;
  /** Told each path that is tried, found or not, since a file that appears there changes the outcome. */
  onLookUp: (path: string) => void = () => {};
  /** The library's own error behind the latest Lua error, if there is one. */
  failure: VfsError | undefined;
  /** The paths that have been compiled. */
  readonly compiled = new Set<string>();
  private readonly templates: readonly string[];
  private readonly fetched = new Map<string, Promise<unknown> | Bytes>();

  constructor(
    private readonly source: FileSource,
    private readonly options: RequireOptions,
  ) {
    assertSource(source, 'Lua');
    this.fengari = fengariOf(options?.fengari);
    this.templates = options.paths ?? ['?.lua', '?/init.lua'];
    if (!Array.isArray(this.templates) || !this.templates.every((template) => template.includes('?'))) {
      throw new VfsError('EINVAL', 'Lua "paths" is a list such as ["Scripts:?.lua"], each with a "?".');
    }
  }

  /** Makes `require` ask `package.preload`, then the source, and never the real disk or the network. */
  install(thread: LuaThread): void {
    const { lua } = this.fengari;
    const top = lua.lua_gettop(thread);
    const isTable = (type: number): boolean => type === lua.LUA_TTABLE;
    if (
      !isTable(lua.lua_getglobal(thread, luaString('package'))) ||
      !isTable(lua.lua_getfield(thread, -1, luaString('searchers')))
    ) {
      lua.lua_settop(thread, top);
      throw new VfsError('EINVAL', 'This Lua state has no "package" library. Call luaL_openlibs first.');
    }
    lua.lua_newtable(thread);
    lua.lua_rawgeti(thread, -2, 1);
    lua.lua_rawseti(thread, -2, 1);
    lua.lua_pushcfunction(thread, (caller: LuaThread) => this.search(caller));
    lua.lua_rawseti(thread, -2, 2);
    lua.lua_setfield(thread, -3, luaString('searchers'));
    lua.lua_settop(thread, top);
  }

  /** Pushes the file as a function, or raises a Lua error. */
  compile(thread: LuaThread, path: string): void {
    const { lua, lauxlib } = this.fengari;
    let chunk: Uint8Array;
    try {
      chunk = this.chunkOf(path);
    } catch (error) {
      if (!(error instanceof VfsError)) throw error;
      this.failure = error;
      // Above the searcher is `require`, and above that the script that called it.
      raise(this.fengari, thread, error.message, 2);
    }
    this.compiled.add(path);
    const status = lauxlib.luaL_loadbufferx(thread, chunk, chunk.length, luaString(`@${path}`), null);
    if (status !== lua.LUA_OK) lua.lua_error(thread);
  }

  /** Fetches a file and all that it requires by a literal name, so that `require` finds remote files at hand. */
  async fetch(path: string, read: (path: string) => Promise<Bytes>): Promise<void> {
    if (this.fetched.has(path)) return;
    const reading = read(path);
    this.fetched.set(path, reading);
    const bytes = await reading;
    this.fetched.set(path, bytes);
    const names = [...decodeText(bytes).matchAll(LITERAL_REQUIRE)].map((match) => match[2]);
    const paths = names.flatMap((name) => this.find(name) ?? []);
    await Promise.all(paths.map((required) => this.fetch(required, read)));
  }

  private candidates(name: string): string[] {
    const [, defined = '', rest] = /^([^/\\:]*:)?(.*)$/s.exec(name)!;
    const stem = rest.replaceAll('.', '/');
    // A name that brings its own defined path takes only the endings of the templates.
    const templates = defined
      ? this.templates.map((template) => defined + template.slice(template.indexOf('?')))
      : this.templates;
    const paths = name.includes('\0') ? [] : templates.map((template) => template.split('?').join(stem));
    return [...new Set(paths.map(normalizePath))];
  }

  private find(name: string): string | undefined {
    for (const path of this.candidates(name)) {
      this.onLookUp(path);
      const entry = this.source.stat(path);
      if (entry?.type === 'file') return entry.path;
    }
    return undefined;
  }

  private search(thread: LuaThread): number {
    const { lua, lauxlib } = this.fengari;
    const name = textOf(lauxlib.luaL_checkstring(thread, 1));
    const path = this.find(name);
    if (path === undefined) {
      const candidates = this.candidates(name);
      if (candidates.length > 0) reportMissing(this.source, candidates[0]);
      const tried = candidates.map((candidate) => `\n\tno file '${candidate}'`);
      lua.lua_pushstring(thread, luaString(tried.join('')));
      return 1;
    }
    this.refuseCycle(thread, path);
    this.compile(thread, path);
    lua.lua_pushstring(thread, luaString(path));
    return 2;
  }

  /** A file may run inside itself once, as a script that is also a module does. Twice, it would fill the stack. */
  private refuseCycle(thread: LuaThread, path: string): void {
    const running = runningFiles(this.fengari, thread);
    const latest = running.lastIndexOf(path);
    if (running.indexOf(path) === latest) return;
    const chain = [...running.slice(latest), path].map(quoted).join(' -> ');
    const advice = 'Move one "require" into the function that needs it.';
    raise(this.fengari, thread, `Modules require each other in a cycle: ${chain}. ${advice}`, 2);
  }

  private chunkOf(path: string): Uint8Array {
    const fetched = this.fetched.get(path);
    const bytes = fetched && 'buffer' in fetched ? fetched : this.source.readFileSync(path);
    // A first line such as "#!/usr/bin/lua" becomes a comment, which keeps the line numbers.
    if (bytes[0] !== ESCAPE) {
      const text = decodeText(bytes).replace(/^#/, '--#');
      if (text.charCodeAt(0) !== ESCAPE) return luaString(text);
    } else if (this.options.allowPrecompiled) return bytes;
    const message = `${quoted(path)} is a precompiled chunk. Ship its source, or set "allowPrecompiled" if you trust it.`;
    throw new VfsError('ERR_VFS_UNSUPPORTED', message, { path });
  }
}

/** Makes `require` in a fengari state of your own read from a source. It takes away nothing else, such as `io`. */
export function installRequire(state: object, source: FileSource, options: RequireOptions): void {
  checkOptions(options, 'installRequire');
  new LuaModules(source, options).install(state);
}
