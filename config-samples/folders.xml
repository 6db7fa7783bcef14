<?xml version="1.0" encoding="utf-8"?>
<!-- The game's folder over the engine's. "Shaders:basic.glsl" looks in each one's shader folder in turn. -->
<VFS>
  <FilesSource Type="HardDisk" Name="Game" Path="assets/base">
    <DefinedPath Name="Maps" Path="Maps"/>
    <DefinedPath Name="Shaders" Path="Shaders"/>
    <DefinedPath Name="Textures" Path="Textures"/>
  </FilesSource>
  <FilesSource Type="HardDisk" Name="Engine" Path="assets/engine">
    <DefinedPath Name="Shaders" Path="Shaders"/>
    <DefinedPath Name="Textures" Path="Textures"/>
  </FilesSource>
</VFS>
