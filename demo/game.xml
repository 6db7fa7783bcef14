<!-- The page's layers. Vite serves their files loose in development, and packs and encrypts them in a build. -->
<VFS>
  <FilesSource Type="IndexedDB" Name="Saves" Database="jade-lagoon" MountAt="Saves"/>
  <FilesSource Type="HardDisk" Name="Base" Path="Base" Secret="GAME_KEY">
    <DefinedPath Name="Models" Path="Models"/>
    <DefinedPath Name="Scripts" Path="Scripts"/>
    <DefinedPath Name="Sounds" Path="Sounds"/>
  </FilesSource>
  <FilesSource Type="HardDisk" Name="InHouse" Path="InHouse" Secret="GAME_KEY">
    <DefinedPath Name="Shaders" Path="Shaders"/>
    <DefinedPath Name="Textures" Path="Textures"/>
  </FilesSource>
  <FilesSource Type="Project" Name="Art" Path="art.json" Secret="GAME_KEY">
    <DefinedPath Name="Voxels" Path="Voxels"/>
  </FilesSource>
</VFS>
