<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="garden" tilewidth="32" tileheight="32" tilecount="64" columns="16">
 <image source="garden.png" width="512" height="128"/>
</tileset>
