import fengari from 'fengari';
import { MemorySource, Vfs } from 'jade-vfs';
import { Assets, LuaState, installRequire, luaLoader } from 'jade-vfs/engine';
import { failureOf, until } from '../support/trees.js';

const { lua, lauxlib, lualib, to_luastring } = fengari;
const stateOf = (files, options = {}) => new LuaState(new MemorySource(files), { fengari, ...options });
const run = (code, options = {}) => stateOf({ 'main.lua': code }, options).run('main.lua');

function precompiled(code) {
  const state = lauxlib.luaL_newstate();
  lauxlib.luaL_loadstring(state, to_luastring(code));
  const bytes = [];
  lua.lua_dump(state, (_, chunk, size) => (bytes.push(...chunk.subarray(0, size)), 0), null, 0);
  return Uint8Array.from(bytes);
}

describe('require', () => {
  test('a cycle shows its chain, and a script may still require itself once', async () => {
    const state = stateOf({ 'a.lua': 'require "b"', 'b.lua': '\nrequire "a"' });
    expect((await failureOf(() => state.require('a'))).message).toMatch(
      /^b\.lua:2: .* cycle: "a.lua" -> "b.lua" -> "a.lua"\./,
    );
    expect(run('if ... then return 1 end return require("main") + 1')).toBe(2);
  });

  test('a folder in place of a source, and a script without its loader, are explained', async () => {
    expect((await failureOf(() => new LuaState('scripts', { fengari }))).message).toContain('FileSource');
    const assets = new Assets(new MemorySource({ 'a.lua': '' }));
    expect((await failureOf(() => assets.load('a.lua'))).message).toContain('luaLoader({ fengari })');
  });

  test('it finds dotted names and init.lua, and runs a module once', () => {
    const state = stateOf({
      'AI/path.lua': 'runs = (runs or 0) + 1 return { runs = runs, name = ..., file = select(2, ...) }',
      'ai/init.lua': 'require "ai.path" return require "ai.path"',
    });
    expect(state.require('ai')).toEqual({ runs: 1, name: 'ai.path', file: 'AI/path.lua' });
  });

  test('it goes through defined paths, where a mod overrides the game', () => {
    const vfs = new Vfs();
    vfs.mount(new MemorySource({ 'code/ai/foe.lua': 'return "mod"' }));
    const base = { 'code/ai/foe.lua': 'return "base"', 'code/ui/init.lua': 'return "ui"' };
    vfs.mount(new MemorySource(base)).definePath('Scripts', 'code');
    expect(new LuaState(vfs, { fengari, paths: ['Scripts:?.lua'] }).require('ai.foe')).toBe('mod');
    expect(new LuaState(vfs, { fengari }).require('Scripts:ui')).toBe('ui');
  });

  test('a missing module names the line that asked and the paths that were tried', () => {
    expect(() => run('\nrequire "a.b"')).toThrow(
      /^main\.lua:2: module 'a.b' not found:[^]*'a\/b\/init\.lua'/,
    );
  });

  test('a precompiled chunk loads only when allowed', () => {
    const files = {
      'a.lua': precompiled('return 7'),
      'b.lua': 'return load(string.dump(function() end)) ~= nil',
    };
    expect(() => stateOf(files).require('a')).toThrow('"a.lua" is a precompiled chunk');
    expect(stateOf(files).run('b.lua')).toBe(false);
    const trusting = stateOf(files, { allowPrecompiled: true });
    expect([trusting.require('a'), trusting.run('b.lua')]).toEqual([7, true]);
  });

  test('scripts read the same with a byte-order mark, in UTF-16 and after a #! line', () => {
    expect(run('\ufeffreturn "é"')).toBe('é');
    expect(run(Buffer.from('\ufeffreturn "é"\r\n', 'utf16le'))).toBe('é');
    expect(() => run('#!/usr/bin/lua\nerror("x")')).toThrow('main.lua:2: x');
  });

  test("it can be installed in one's own state, and then never looks at the real disk", () => {
    const state = lauxlib.luaL_newstate();
    lualib.luaL_openlibs(state);
    installRequire(state, new MemorySource({ 'a/b.lua': 'return 5' }), { fengari });
    expect(lua.lua_gettop(state)).toBe(0);
    lauxlib.luaL_dostring(state, to_luastring('return require "a.b", select(2, pcall(require, "c"))'));
    expect(lua.lua_tonumber(state, 1)).toBe(5);
    expect(lua.lua_tojsstring(state, 2).match(/no file .*/g)).toEqual([
      "no file 'c.lua'",
      "no file 'c/init.lua'",
    ]);
  });
});

describe('errors', () => {
  const long = `${'a-long-folder-name/'.repeat(5)}é.lua`;
  test.each([
    ['lib/a.lua', '\n\nreturn +', 3],
    ['lib/a.lua', '\nlocal x = nil .. 1', 2],
    ['lib/a.lua', '\nerror({})', 2],
    [long, '\nerror("no")', 2],
  ])('%s with %j names the virtual path and line', async (path, code, line) => {
    const error = await failureOf(() => stateOf({ [path]: code }).require(path.slice(0, -4)));
    expect([error.code, error.path, error.message.split(': ')[0]]).toEqual([
      'ERR_VFS_LUA',
      path,
      `${path}:${line}`,
    ]);
  });

  test("a missing file keeps the library's code", async () => {
    expect((await failureOf(() => stateOf({}).run('gone.lua'))).code).toBe('ENOENT');
  });

  test('what a JavaScript function throws gains the line that called it', () => {
    const fail = () => {
      throw new Error('no such sound');
    };
    expect(() => run('\nplay()', { globals: { play: fail } })).toThrow('main.lua:2: no such sound');
  });

  test.each([
    'while true do end',
    'while true do pcall(function() while true do end end) end',
    'while true do coroutine.resume(coroutine.create(function() while true do end end)) end',
  ])('the instruction limit ends %j, and the state goes on working', (code) => {
    const state = stateOf({ 'a.lua': code, 'b.lua': 'return 1' }, { instructionLimit: 10_000 });
    expect(() => state.run('a.lua')).toThrow('a.lua:1: stopped after 10000 instructions');
    expect(state.run('b.lua')).toBe(1);
  });

  test('a call without fengari says what to do', () => {
    expect(() => new LuaState(new MemorySource(), {})).toThrow('install fengari');
  });
});

test('scripts have no way to the system', () => {
  const names = 'io, os, debug, dofile, loadfile, package.loadlib, package.searchpath, package.loaded.os';
  expect(run(`return { ${names} }`)).toEqual([]);
  expect(() => run('require "os"')).toThrow("module 'os' not found");
});

test('values and functions cross in both directions', () => {
  const echo = run(
    'return function(value, twice) return { value, twice(#value.list), [3] = "n" .. value.n } end',
  );
  const value = { list: [1.5, 'é', true], n: 3, nested: { empty: [] } };
  expect(echo(value, (number) => number * 2)).toEqual([value, 6, 'n3']);
  const loop = run('local t = { [2] = "gap", __proto__ = { x = 1 } } t.self = t return t');
  expect([loop.self === loop, loop[2], loop.x]).toEqual([true, 'gap', undefined]);
});

test('a script loads as an asset, and reloads when a mod overrides a module that it requires', async () => {
  const vfs = new Vfs();
  vfs.mount(
    new MemorySource({
      'rules.lua':
        'local points = require("po" .. "ints") return { score = function(n) return n * points end }',
      'points/init.lua': 'return 10',
      'a.mesh.lua': 'return { vertices = {}, indices = {} }',
    }),
  );
  const assets = new Assets(vfs, { loaders: [luaLoader({ fengari })] });
  const rules = await assets.load('rules.lua');
  expect(rules.value.score(2)).toBe(20);
  expect((await assets.load('a.mesh.lua')).value.winding).toBe('ccw');
  vfs.mount(new MemorySource({ 'points.lua': 'return 50' }), { top: true });
  await until(() => rules.value.score(2) === 100);
});
