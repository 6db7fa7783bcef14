<?xml version="1.0" encoding="utf-8"?>
<!-- A filter, a source type and an archive format from the plugins folder. -->
<VFS>
  <FilesSource Type="Memory" Name="Recordings" MountAt="recordings">
    <Filter Type="Delta" Stride="2"/>
    <Filter Type="Deflate"/>
  </FilesSource>
  <FilesSource Type="Json" Name="Strings" Path="plugins/strings.json" MountAt="text"/>
  <FilesSource Type="Storage" Name="Engine" Path="built/engine.bundle"/>
</VFS>
