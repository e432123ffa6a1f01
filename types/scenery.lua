---@meta
-- Tiles, maps, parallax, the camera, animation and fades.

---@class TileKind
---@field color? Color
---@field sprite? string An image in assets/.
---@field solid? Solidity
---@field shape? Point[] The tile's outline, from `{0, 0}` to `{1, 1}`, for a slope or a half tile.

---@class TilesFields: EntityFields
---@field rows string[]|string A character for each tile.
---@field tile? Size The default is 32.
---@field legend? table<string, TileKind> The tile that each character stands for. `.` and space are empty.

---A layer of tiles. Columns and rows count from 1.
---@class Tiles: Entity
local Tiles = {}

---Makes a layer of tiles, with its top left at `pos`.
---@param fields TilesFields
---@return Tiles
function tiles(fields) end

---The centre of a tile, in world coordinates.
---@param column integer
---@param row integer
---@return Vec
function Tiles:cell(column, row) end

---The column and the row at a point in the world.
---@param point Point
---@return integer column
---@return integer row
function Tiles:cell_at(point) end

---A tile's character, or in a Tiled map, its number.
---@param column integer
---@param row integer
---@return string|integer|nil
function Tiles:get(column, row) end

---Changes a tile. Pass nil to clear it.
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
---@field [1]? string|Entity Short for `image`.
---@field image? string|Entity
---@field speed? number In px/s, instead of the speed that follows from `falloff`.
---@field y? number The position of the layer's top edge.
---@field camera? number The fraction of the camera's movement by which the layer scrolls.

---@class ParallaxFields
---@field layers (string|Entity|LayerFields)[] Nearest first.
---@field direction? Side The default is `"left"`.
---@field speed? number The speed of the nearest layer. The default is 100.
---@field falloff? number Each layer is `1 + falloff` times slower than the layer before it. The default is 0.5.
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
---@field offset Vec Read only: how far the layer has scrolled.
---@field camera number The fraction of the camera's movement by which the layer scrolls.
---@field y? number The position of the layer's top edge.

---@class Parallax: Entity
---@field layers ParallaxLayer[] Nearest first.

---Makes layers that scroll at different speeds, and repeat.
---@param fields ParallaxFields
---@return Parallax
function parallax(fields) end

---@class TrackOptions
---@field lag? number How many seconds the camera lags behind. The default is 0.
---@field bounds? number[]|{ x: number?, y: number?, width: number, height: number } A rectangle that the view stays inside.
---@field lead? number How many seconds ahead of the target's velocity the camera looks.
---@field dead_zone? Size A box around the centre of the view, in which the target does not move the camera.

---@class Camera: Entity
local Camera = {}

---The entity at the centre of the view.
---@type Camera
camera = Camera

---Keeps an entity, or the middle of several, at the centre of the view. Pass nil to stop.
---@param target? Entity|Entity[]
---@param options? TrackOptions
function Camera:track(target, options) end

---Ends the lag at once.
function Camera:snap_to_target() end

---Shakes the picture. The camera's `pos` does not change.
---@param pixels number
---@param seconds? number the default is 0.3
---@return Action
function Camera:shake(pixels, seconds) end

---@class Entity
local Entity = {}

---Plays an animation. If the sheet has no such tag, it plays the tag for the direction that the entity faces, such as `attack_left`.
---@param tag string
---@param options? { loop: Loop?, speed: number? } the defaults are `"once"` and 1
---@return Action
function Entity:animate(tag, options) end

---Repeats an animation until the next call names another, or nil. It is safe to call in every tick.
---@param tag? string|false
---@return Entity
function Entity:hold_animation(tag) end

---Fills the entity's silhouette with a colour for a moment.
---@param color Color
---@param seconds? number the default is 0.1
---@return Action
function Entity:start_flash(color, seconds) end

---Keeps this many pixels at each edge of the sprite from stretching (nine-slice scaling).
---@param pixels number
---@return Entity
function Entity:set_border(pixels) end

---The size of the entity's text, or of the given text in the entity's font.
---@param text? string|number
---@return Vec
function Entity:measure_text(text) end

---Fades the screen to a colour. Pass nil to fade back to the game.
---@param color? Color
---@param seconds? number the default is 0.5
---@param options? { hud: boolean? } `hud = false` keeps the HUD visible
---@return Action
function fade(color, seconds, options) end
