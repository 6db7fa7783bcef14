import { type Fengari, type LuaThread, luaString, raise, textOf } from './fengari.js';

type Callable = (...parameters: unknown[]) => unknown;
/** Pushes one Lua value. */
export type Pusher = (thread: LuaThread) => void;

/** Each level of a nested table takes this many places on Lua's stack. */
const STACK_PER_LEVEL = 4;

/** Copies values between Lua and JavaScript. Functions cross as functions. */
export class LuaValues {
  constructor(
    private readonly fengari: Fengari,
    private readonly call: (pushFunction: Pusher, parameters: unknown[]) => unknown,
  ) {}

  /** The value at a stack index. A table with the keys 1 to n, or with none, is an array. */
  read(thread: LuaThread, index: number, seen = new Map<unknown, object>()): unknown {
    const { lua } = this.fengari;
    switch (lua.lua_type(thread, index)) {
      case lua.LUA_TBOOLEAN:
        return lua.lua_toboolean(thread, index);
      case lua.LUA_TNUMBER:
        return lua.lua_tonumber(thread, index);
      case lua.LUA_TSTRING:
        return textOf(lua.lua_tolstring(thread, index));
      case lua.LUA_TTABLE:
        return this.readTable(thread, lua.lua_absindex(thread, index), seen);
      case lua.LUA_TFUNCTION: {
        const pushFunction = lua.lua_toproxy(thread, index);
        return (...parameters: unknown[]) => this.call(pushFunction, parameters);
      }
      default:
        return undefined;
    }
  }

  push(thread: LuaThread, value: unknown, seen = new Map<object, Pusher>()): void {
    const { lua, lauxlib } = this.fengari;
    lauxlib.luaL_checkstack(thread, STACK_PER_LEVEL, null);
    if (value === undefined || value === null) lua.lua_pushnil(thread);
    else if (typeof value === 'boolean') lua.lua_pushboolean(thread, value);
    else if (typeof value === 'string') lua.lua_pushstring(thread, luaString(value));
    else if (typeof value === 'function') this.pushFunction(thread, value as Callable);
    else if (typeof value === 'object') this.pushTable(thread, value, seen);
    else if (typeof value !== 'number') raise(this.fengari, thread, `Lua cannot take a ${typeof value}.`);
    else if ((value | 0) === value) lua.lua_pushinteger(thread, value | 0);
    else lua.lua_pushnumber(thread, value);
  }

  private readTable(thread: LuaThread, index: number, seen: Map<unknown, object>): object {
    const { lua, lauxlib } = this.fengari;
    const pointer = lua.lua_topointer(thread, index);
    if (seen.has(pointer)) return seen.get(pointer)!;
    lauxlib.luaL_checkstack(thread, STACK_PER_LEVEL, null);
    const isList = this.isList(thread, index);
    const copy = isList ? [] : {};
    seen.set(pointer, copy);
    for (lua.lua_pushnil(thread); lua.lua_next(thread, index); lua.lua_pop(thread, 1)) {
      const key = this.read(thread, -2, seen);
      if (typeof key !== 'string' && typeof key !== 'number') continue;
      // Defined and not assigned, so that a script's "__proto__" is a key like any other.
      Object.defineProperty(copy, isList ? (key as number) - 1 : key, {
        value: this.read(thread, -1, seen),
        enumerable: true,
        writable: true,
        configurable: true,
      });
    }
    return copy;
  }

  private isList(thread: LuaThread, index: number): boolean {
    const { lua } = this.fengari;
    let [count, highest] = [0, 0];
    for (lua.lua_pushnil(thread); lua.lua_next(thread, index); lua.lua_pop(thread, 1)) {
      const key = lua.lua_isinteger(thread, -2) ? lua.lua_tointeger(thread, -2) : 0;
      highest = key < 1 ? Infinity : Math.max(highest, key);
      count++;
    }
    return count === highest;
  }

  private pushTable(thread: LuaThread, value: object, seen: Map<object, Pusher>): void {
    const { lua } = this.fengari;
    if (seen.has(value)) return seen.get(value)!(thread);
    lua.lua_newtable(thread);
    seen.set(value, lua.lua_toproxy(thread, -1));
    const isList = Array.isArray(value) || ArrayBuffer.isView(value);
    for (const [key, item] of Object.entries(value)) {
      this.push(thread, isList ? Number(key) + 1 : key);
      this.push(thread, item, seen);
      lua.lua_rawset(thread, -3);
    }
  }

  private pushFunction(thread: LuaThread, callable: Callable): void {
    const { lua } = this.fengari;
    lua.lua_pushcfunction(thread, (caller: LuaThread) => {
      const length = lua.lua_gettop(caller);
      const parameters = Array.from({ length }, (_, index) => this.read(caller, index + 1));
      let result: unknown;
      try {
        result = callable(...parameters);
      } catch (error) {
        raise(this.fengari, caller, (error as Error | undefined)?.message ?? String(error));
      }
      this.push(caller, result);
      return 1;
    });
  }
}
