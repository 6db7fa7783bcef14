import { VfsError } from '../../index.js';

/* eslint-disable @typescript-eslint/no-explicit-any -- fengari ships no types, and mirrors Lua's C API. */

/** The module `fengari`. The caller imports it, so a game without Lua never loads it. */
export interface Fengari {
  lua: any;
  lauxlib: any;
  lualib: any;
}

/** A `lua_State`. */
export type LuaThread = object;

/** The module itself, also where `import * as` has put it under `default`. */
export function fengariOf(given: Fengari): Fengari {
  const fengari = given?.lauxlib ? given : (given as { default?: Fengari } | undefined)?.default;
  if (fengari?.lauxlib) return fengari;
  throw new VfsError('EINVAL', 'Lua needs the "fengari" option: install fengari, import it and pass it in.');
}

const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { ignoreBOM: true });

/** A Lua string, which is bytes. */
export function luaString(text: string): Uint8Array {
  return encoder.encode(text);
}

/** The text of a Lua string. */
export function textOf(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** Raises a Lua error that starts with the file and line of the Lua function at `level` of the call stack. */
export function raise({ lua, lauxlib }: Fengari, thread: LuaThread, message: string, level = 1): never {
  lauxlib.luaL_where(thread, level);
  lua.lua_pushstring(thread, luaString(message));
  lua.lua_concat(thread, 2);
  return lua.lua_error(thread) as never;
}

/** The files whose top level is on the call stack, outermost first. */
export function runningFiles({ lua }: Fengari, thread: LuaThread): string[] {
  const files: string[] = [];
  const frame = new lua.lua_Debug();
  for (let level = 0; lua.lua_getstack(thread, level, frame); level++) {
    lua.lua_getinfo(thread, luaString('S'), frame);
    if (textOf(frame.what) === 'main') files.unshift(textOf(frame.source).replace(/^@/, ''));
  }
  return files;
}
