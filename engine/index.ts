// The entry `jade-vfs/engine`: assets, Lua and load tracing, on the public API of `jade-vfs` alone.
export type { AssetTypes, AssetValue } from './assets/asset-types.js';
export { Assets, type AssetsOptions } from './assets/assets.js';
export type { AssetGroup, GroupOptions, GroupPaths, GroupProgress } from './assets/group.js';
export type { AssetHandle } from './assets/handle.js';
export type { AssetFile, Loader } from './assets/loader.js';
export { type IniSection, iniLoader } from './loaders/ini.js';
export { jsonLoader } from './loaders/json.js';
export { audioLoader, imageLoader } from './loaders/media.js';
export { type Mesh, meshLoader } from './loaders/mesh.js';
export { textLoader } from './loaders/text.js';
export { voxelLoader } from './loaders/voxels.js';
export { connectToPackager } from './live/connect.js';
export type { Fengari } from './lua/fengari.js';
export { LuaState, luaLoader } from './lua/lua-state.js';
export { type RequireOptions, installRequire } from './lua/modules.js';
export type { LuaOptions } from './lua/sandbox.js';
export { type ChromeTrace, Trace, type TracedRead } from './trace.js';
