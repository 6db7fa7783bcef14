<!--
  Development. `jade-vfs serve` reads this file in Node and serves the loose folders.
  The page reads it too, mounts what is served, and so hears of every edit.
-->
<VFS>
  <FilesSource Platform="Node" Type="HardDisk" Name="Base" Path="Base">
    <DefinedPath Name="Models" Path="Models"/>
    <DefinedPath Name="Scripts" Path="Scripts"/>
    <DefinedPath Name="Sounds" Path="Sounds"/>
  </FilesSource>
  <FilesSource Platform="Node" Type="HardDisk" Name="InHouse" Path="InHouse">
    <DefinedPath Name="Shaders" Path="Shaders"/>
    <DefinedPath Name="Textures" Path="Textures"/>
  </FilesSource>
  <FilesSource Platform="Node" Type="HardDisk" Name="Page" Path="dist/development"/>

  <FilesSource Platform="Web" Type="IndexedDB" Name="Saves" Database="jade-lagoon" MountAt="Saves"/>
  <FilesSource Platform="Web" Type="DevServer" Name="Folders" Path="."/>
</VFS>
