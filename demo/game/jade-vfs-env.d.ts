// jade-vfs/vite writes this file whenever the game's paths change.
/* eslint-disable */
// prettier-ignore
declare module 'virtual:jade-vfs' {
  /** Opens the game's files: loose in development, packed in a build. */
  export function openVfs(
    options?: import('jade-vfs/vite').OpenVfsOptions,
  ): Promise<import('jade-vfs/vite').GameVfs<AssetPath>>;
  /** Returns its argument, which must be a path that the game has. */
  export function asset<Path extends AssetPath>(path: Path): Path;
  /** The path of one of the game's files. */
  export type AssetPath =
    | "Config/look.ini"
    | "Config/settings.ini"
    | "Models/boat.mesh.lua"
    | "Models/gem.mesh.lua"
    | "Models/island.mesh.lua"
    | "Models/lantern.mesh.lua"
    | "Models/pagoda.mesh.lua"
    | "Models/peak.mesh.lua"
    | "Models/pearl.mesh.lua"
    | "Models/urchin.mesh.lua"
    | "Scripts/lagoon/init.lua"
    | "Scripts/lagoon/scenery.lua"
    | "Scripts/lagoon/scoring.lua"
    | "Scripts/rules.lua"
    | "Shaders/common.glsl"
    | "Shaders/sky.glsl"
    | "Shaders/solid.glsl"
    | "Shaders/spray.glsl"
    | "Shaders/water.glsl"
    | "Sounds/chime.wav"
    | "Sounds/fanfare.wav"
    | "Sounds/thud.wav"
    | "Textures/droplet.png"
    | "Voxels/lighthouse.palette.json"
    | "Voxels/lighthouse.voxels"
    | "Models:boat.mesh.lua"
    | "Models:gem.mesh.lua"
    | "Models:island.mesh.lua"
    | "Models:lantern.mesh.lua"
    | "Models:pagoda.mesh.lua"
    | "Models:peak.mesh.lua"
    | "Models:pearl.mesh.lua"
    | "Models:urchin.mesh.lua"
    | "Scripts:lagoon/init.lua"
    | "Scripts:lagoon/scenery.lua"
    | "Scripts:lagoon/scoring.lua"
    | "Scripts:rules.lua"
    | "Sounds:chime.wav"
    | "Sounds:fanfare.wav"
    | "Sounds:thud.wav"
    | "Shaders:common.glsl"
    | "Shaders:sky.glsl"
    | "Shaders:solid.glsl"
    | "Shaders:spray.glsl"
    | "Shaders:water.glsl"
    | "Textures:droplet.png"
    | "Voxels:lighthouse.palette.json"
    | "Voxels:lighthouse.voxels";
}
