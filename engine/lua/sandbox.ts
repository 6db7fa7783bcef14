import { VfsError, printable } from '../../index.js';
import { type Fengari, type LuaThread, luaString, raise, textOf } from './fengari.js';
import type { LuaModules, RequireOptions } from './modules.js';
import { LuaValues, type Pusher } from './values.js';

/** For a Lua state that the engine makes. */
export interface LuaOptions extends RequireOptions {
  /** Values and functions that scripts see as global variables. */
  globals?: Record<string, unknown>;
  /** Ends a call that runs more Lua instructions than this, as an endless loop does. Default: no limit. */
  instructionLimit?: number;
}

const LIBRARIES = ['package', 'coroutine', 'table', 'string', 'math', 'utf8'];
const INSTRUCTIONS_PER_CHECK = 1000;

/** Takes away what reaches the real disk or the network. A precompiled chunk could undo that, hence `load`. */
const LOCK_DOWN = `
  local allowPrecompiled, load = ..., load
  dofile, loadfile, package.loadlib, package.searchpath, package.path, package.jspath = nil
  if not allowPrecompiled then
    _G.load = function(chunk, name, _, ...) return load(chunk, name, "t", ...) end
  end`;

/** A Lua state whose only way to files is `require`: it has no `io`, `os` or `debug`. */
export class Sandbox {
  private readonly fengari: Fengari;
  private readonly thread: LuaThread;
  private readonly values: LuaValues;
  private instructions = 0;
  /** How many calls from JavaScript are under way. */
  private depth = 0;

  constructor(
    private readonly modules: LuaModules,
    private readonly options: LuaOptions,
  ) {
    this.fengari = modules.fengari;
    const { lua, lauxlib, lualib } = this.fengari;
    this.thread = lauxlib.luaL_newstate();
    this.values = new LuaValues(this.fengari, (pushFunction, parameters) =>
      this.call(pushFunction, parameters),
    );
    lauxlib.luaL_requiref(this.thread, luaString('_G'), lualib.luaopen_base, 1);
    for (const name of LIBRARIES)
      lauxlib.luaL_requiref(this.thread, luaString(name), lualib[`luaopen_${name}`], 1);
    lua.lua_settop(this.thread, 0);
    modules.install(this.thread);
    this.call((thread) => lauxlib.luaL_loadstring(thread, luaString(LOCK_DOWN)), [options.allowPrecompiled]);
    this.protect((thread) => {
      for (const [name, value] of Object.entries(options.globals ?? {})) {
        this.values.push(thread, value);
        lua.lua_setglobal(thread, luaString(name));
      }
    });
  }

  require(name: string): unknown {
    return this.call((thread) => this.fengari.lua.lua_getglobal(thread, luaString('require')), [name]);
  }

  run(path: string): unknown {
    return this.call((thread) => this.modules.compile(thread, path), []);
  }

  private call(pushFunction: Pusher, parameters: unknown[]): unknown {
    let result: unknown;
    this.protect((thread) => {
      pushFunction(thread);
      for (const parameter of parameters) this.values.push(thread, parameter);
      this.fengari.lua.lua_call(thread, parameters.length, 1);
      result = this.values.read(thread, -1);
    });
    return result;
  }

  /** Runs steps that may raise a Lua error, which becomes a `VfsError`. */
  private protect(steps: (thread: LuaThread) => void): void {
    const { lua } = this.fengari;
    const { thread } = this;
    const top = lua.lua_gettop(thread);
    if (this.depth++ === 0) this.startCounting();
    try {
      lua.lua_checkstack(thread, 2);
      lua.lua_pushcfunction(thread, (failed: LuaThread) => this.describeError(failed));
      lua.lua_pushcfunction(thread, () => (steps(thread), 0));
      if (lua.lua_pcall(thread, 0, 0, top + 1) !== lua.LUA_OK) throw this.failure();
    } finally {
      this.depth--;
      lua.lua_settop(thread, top);
    }
  }

  /** Lua's message handler. It gives a place to errors that have none, such as `error({})` or a missing module. */
  private describeError(thread: LuaThread): number {
    const { lua, lauxlib } = this.fengari;
    const thrown = lua.lua_touserdata(thread, 1) as Error | null;
    const message = thrown?.message ?? textOf(lauxlib.luaL_tolstring(thread, 1));
    let place = '';
    const hasPlace = /^[^\n]*?:\d+: /.test(message);
    for (
      let level = 1;
      !hasPlace && !place && lua.lua_getstack(thread, level, new lua.lua_Debug());
      level++
    ) {
      lauxlib.luaL_where(thread, level);
      place = textOf(lua.lua_tolstring(thread, -1));
      lua.lua_pop(thread, 1);
    }
    lua.lua_pushstring(thread, luaString(place + message));
    return 1;
  }

  private failure(): VfsError {
    const raw = textOf(this.fengari.lua.lua_tolstring(this.thread, -1) ?? luaString('The script failed.'));
    const compiled = [...this.modules.compiled];
    // Lua keeps only the end of a long file name.
    const whole = raw.replace(
      /^\.\.\.\ufffd*(.+?)(?=:\d+: )/,
      (cut, end) => compiled.find((path) => path.endsWith(end)) ?? cut,
    );
    const message = whole.split(/\n\t?/).map(printable).join('\n  ');
    const { failure } = this.modules;
    const cause = failure && raw.includes(failure.message) ? failure : undefined;
    const path = cause?.path ?? compiled.find((candidate) => whole.startsWith(`${candidate}:`));
    return new VfsError(cause?.code ?? 'ERR_VFS_LUA', message, { path, ...(cause && { cause }) });
  }

  private startCounting(): void {
    const { lua } = this.fengari;
    const { instructionLimit } = this.options;
    if (instructionLimit === undefined) return;
    this.instructions = 0;
    const check = (thread: LuaThread): void => {
      this.instructions += lua.lua_gethookcount(thread);
      const isOver = this.instructions > instructionLimit;
      // Once over, every instruction fails, so that a script cannot carry on behind pcall.
      lua.lua_sethook(thread, check, lua.LUA_MASKCOUNT, isOver ? 1 : INSTRUCTIONS_PER_CHECK);
      if (!isOver) return;
      raise(this.fengari, thread, `stopped after ${instructionLimit} instructions. Is a loop endless?`, 0);
    };
    lua.lua_sethook(this.thread, check, lua.LUA_MASKCOUNT, INSTRUCTIONS_PER_CHECK);
  }
}
