<!-- Release: an encrypted archive, and above it a patch. Any static host can serve them. -->
<VFS>
  <FilesSource Type="IndexedDB" Name="Saves" Database="jade-lagoon" MountAt="Saves"/>
  <FilesSource Type="Storage" Name="Patch" Path="patch.jpak" Secret="GAME_KEY"/>
  <FilesSource Type="Storage" Name="Game" Path="game.jpak" Secret="GAME_KEY">
    <DefinedPath Name="Models" Path="Models"/>
    <DefinedPath Name="Scripts" Path="Scripts"/>
    <DefinedPath Name="Sounds" Path="Sounds"/>
    <DefinedPath Name="Shaders" Path="Shaders"/>
    <DefinedPath Name="Textures" Path="Textures"/>
  </FilesSource>
</VFS>
