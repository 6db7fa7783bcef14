<?xml version="1.0" encoding="utf-8"?>
<!-- The version that the patch leads to: some new and changed files, and one map fewer. -->
<VFS>
  <FilesSource Type="HardDisk" Name="Update" Path="assets/update"/>
  <FilesSource Type="HardDisk" Name="Base" Path="assets/base" Exclude="Maps/beta.txt"/>
</VFS>
