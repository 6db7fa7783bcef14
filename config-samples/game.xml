<?xml version="1.0" encoding="utf-8"?>
<!-- A shipped game: saves, the player's mods, a patch and the base. -->
<VFS>
  <FilesSource Type="HardDisk" Name="Saves" Path="${USER_DATA}/jade-vfs-sample" MountAt="saves" Writable="true">
    <Filter Type="Deflate"/>
    <Filter Type="AES" Secret="SAVE_KEY"/>
  </FilesSource>
  <FilesSource Type="Mods" Name="Mods" Path="mods" Optional="true"/>
  <FilesSource Type="Storage" Name="Patch" Path="built/patch-1.jpak" Secret="GAME_KEY" Optional="true"/>
  <FilesSource Type="Storage" Name="Base" Path="built/base.jpak" Secret="GAME_KEY">
    <DefinedPath Name="Textures" Path="Textures"/>
  </FilesSource>
</VFS>
