<?xml version="1.0" encoding="utf-8"?>
<!-- An encrypted archive between two loose folders. The first source that has a file serves it. -->
<VFS>
  <FilesSource Type="HardDisk" Name="Work" Path="assets/work" Optional="true"/>
  <FilesSource Type="Storage" Name="Base" Path="built/base.jpak" Secret="GAME_KEY">
    <DefinedPath Name="Shaders" Path="Shaders"/>
  </FilesSource>
  <FilesSource Type="HardDisk" Name="Engine" Path="assets/engine">
    <DefinedPath Name="Shaders" Path="Shaders"/>
  </FilesSource>
</VFS>
