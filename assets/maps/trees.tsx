<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="trees" tilewidth="80" tileheight="104" tilecount="1" columns="0" objectalignment="bottom">
 <tile id="0" type="tree">
  <properties>
   <property name="solid" type="bool" value="true"/>
  </properties>
  <image source="../props/tree.png" width="80" height="104"/>
  <objectgroup draworder="index" id="2">
   <object id="1" x="26" y="84" width="28" height="18"/>
  </objectgroup>
 </tile>
</tileset>
