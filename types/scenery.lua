---@meta
-- Tiles, maps, parallax, the camera, animation and fades.

---@class TileKind
---@field color? Color
---@field sprite? string An image in assets/.
---@field solid? Solidity
---@field shape? Point[] Its outline, from `{0, 0}` to `{1, 1}`, for a slope or a half tile.

---@class TilesFields: EntityFields
---@field rows string[]|string A character for each tile.
---@field tile? Size The default is 32.
---@field legend? table<string, TileKind> What each character is. `.` and space are empty.

---A layer of tiles. Columns and rows count from 1.
---@class Tiles: Entity
local Tiles = {}

---Makes a layer of tiles, with its top left at `pos`.
---@param fields TilesFields
---@return Tiles
function tiles(fields) end

---The middle of a tile, in the world.
---@param column integer
---@param row integer
---@return Vec
function Tiles:cell(column, row) end

---The tile that a point of the world is in.
---@param point Point
---@return integer column
---@return integer row
function Tiles:cell_at(point) end

---A tile's character, or in a Tiled map, its number.
---@param column integer
---@param row integer
---@return string|integer|nil
function Tiles:get(column, row) end

---Changes a tile, or with nil, clears it.
---@param column integer
---@param row integer
---@param key string|integer|nil
function Tiles:set(column, row, key) end

---@class Map
---@field size Vec In pixels.
---@field tile Vec The size of one tile.
---@field layers table<string, Tiles> By name.
---@field objects table<string, Entity> By name.
---@field paths table<string, Path> The polylines, polygons and ellipses, by name.
---@field properties table<string, any> The map's own custom properties.

---Spawns the layers and objects of a Tiled map.
---@param name string a .tmx or .tmj in assets/
---@return Map
function load_map(name) end

---@class LayerFields
---@field [1]? string|Entity The image, without its name.
---@field image? string|Entity
---@field speed? number Pixels a second, in place of its share of the whole's.
---@field y? number Its place down the screen.
---@field camera? number Its share of the camera's movement.

---@class ParallaxFields
---@field layers (string|Entity|LayerFields)[] Nearest first.
---@field direction? Side The default is `"left"`.
---@field speed? number Of the nearest layer. The default is 100.
---@field falloff? number Each layer is `1 + falloff` times slower than the last. The default is 0.5.
---@field z? number The default is -100.
---@field name? string
---@field tags? string|string[]
---@field pos? Point
---@field x? number
---@field y? number
---@field scale? number
---@field color? Color
---@field alpha? number
---@field visible? boolean

---@class ParallaxLayer
---@field speed number Pixels a second.
---@field offset Vec Read only: how far it has scrolled.
---@field camera number Its share of the camera's movement.
---@field y? number Its place down the screen.

---@class Parallax: Entity
---@field layers ParallaxLayer[] Nearest first.

---Makes layers that scroll at different speeds, and repeat.
---@param fields ParallaxFields
---@return Parallax
function parallax(fields) end

---@class TrackOptions
---@field lag? number Seconds that it takes to catch up. The default is 0.
---@field bounds? number[]|{ x: number?, y: number?, width: number, height: number } What the view stays inside.

---@class Camera: Entity
local Camera = {}

---The entity at the middle of the view.
---@type Camera
camera = Camera

---Keeps an entity in the middle of the view, or with nil, stops.
---@param target? Entity
---@param options? TrackOptions
function Camera:track(target, options) end

---Shakes the picture. The camera's `pos` is left alone.
---@param pixels number
---@param seconds? number the default is 0.3
---@return Action
function Camera:shake(pixels, seconds) end

---@class Entity
local Entity = {}

---Plays a tag of its sprite, or if there is none of that name, the one for the side that it faces.
---@param tag string
---@param options? { loop: Loop? } the default is `"once"`
---@return Action
function Entity:animate(tag, options) end

---Repeats a tag until another is held, or nil is. It is safe to call in each tick.
---@param tag? string|false
---@return Entity
function Entity:hold_animation(tag) end

---Fills its outline with a colour.
---@param color Color
---@param seconds? number the default is 0.1
---@return Action
function Entity:start_flash(color, seconds) end

---Keeps so many pixels at each edge of its sprite from stretching to its `size`.
---@param pixels number
---@return Entity
function Entity:set_border(pixels) end

---The size of its text, or of another in its font.
---@param text? string|number
---@return Vec
function Entity:measure_text(text) end

---Fades the screen to a colour, or with nil, back to the game.
---@param color? Color
---@param seconds? number the default is 0.5
---@param options? { hud: boolean? } `false` leaves the HUD in front
---@return Action
function fade(color, seconds, options) end
