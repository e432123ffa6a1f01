---@meta
-- Entities: their fields, spawning and finding them, and queries about them.

---@alias Side "left"|"right"|"up"|"down"
---@alias Anchor "center"|"feet"|"top_left"|Vec|number[]
---@alias Shape "rect"|"circle"|Point[]|Path
---@alias Flip boolean|"horizontal"|"vertical"|"both"
---@alias Solidity boolean|"top"

---The fields that `spawn` takes. You can also add fields of your own.
---@class EntityFields
---@field name? string The name for `find`.
---@field tags? string|string[] Tags for `all` and `has`.
---@field pos? Point The position, relative to the parent.
---@field x? number
---@field y? number
---@field angle? number Radians, clockwise.
---@field scale? number
---@field z? number A higher `z` is drawn in front.
---@field parent? Entity The entity moves, turns and scales with its parent.
---@field rail? Path|Point[] Makes `x` a distance along this path, and `y` an offset to its right.
---@field motion? Motion An offset and an angle that change with the clock, and are added to the entity's own.
---@field depth? boolean Whether `depth { … }` scales the entity.
---@field speed? number The speed of the entity's moves, in px/s. The default is 100.
---@field facing? Point|Side
---@field sprite? string An image, an Aseprite file or its JSON export, in assets/.
---@field frame? integer Freezes the sprite on this frame, counted from 1.
---@field shape? Shape
---@field size? Size The default is the sprite's size, or 32 by 32.
---@field color? Color Fills a shape or text, and tints a sprite.
---@field alpha? number From 0 to 1.
---@field visible? boolean
---@field flip? Flip `true` mirrors left and right.
---@field anchor? Anchor The part of the entity that is at `pos`. The default is `"center"`.
---@field hud? boolean Places the entity on the screen instead of in the world.
---@field text? string|number Makes the entity a label with this text.
---@field font? string A font file in assets/.
---@field text_size? number
---@field align? "left"|"center"|"right"
---@field solid? Solidity `true` makes the entity a wall, and `"top"` a one-way platform.
---@field hitbox? Size|false The size of the box for walls and overlaps. The default is `size`, and `false` means no box.
---@field radius? number The distance that `walk_to` keeps from walls.
---@field ignores? string|string[] The entity passes through solids that have one of these tags.
---@field stand? Point Where another entity stops when it walks to this one.
---@field vx? number Velocity to the right, in px/s. Makes the entity a body.
---@field vy? number Velocity downward, in px/s. Makes the entity a body.
---@field gravity? number In px/s². Makes the entity a body.
---@field remember? number How many seconds of past positions to keep, for `rewind` and `past`.
---@field behavior? Behavior
---@field state? string The state to begin in.
---@field [string] any

---An object in the game. You can also store fields of your own on it.
---@class Entity
---@field name? string The name for `find`.
---@field tags string[] Reading gives a copy, so assign a new list to change the tags.
---@field pos Vec|Point The position, relative to the parent. Setting it teleports the entity.
---@field x number
---@field y number
---@field angle number Radians, clockwise.
---@field scale number
---@field z number A higher `z` is drawn in front. At equal `z`, the entity that is lower on the screen is in front.
---@field parent? Entity The entity moves, turns and scales with its parent.
---@field rail? Path Makes `x` a distance along this path, and `y` an offset to its right.
---@field motion? Motion An offset and an angle that change with the clock, and are added to the entity's own.
---@field depth boolean Whether `depth { … }` scales the entity.
---@field speed number The speed of the entity's moves, in px/s. A change affects the running move at once.
---@field facing Vec|any Reads as a unit vector. Set it to a vector, or a side such as `"left"`. Moves and bodies update it.
---@field sprite? string An image, an Aseprite file or its JSON export, in assets/.
---@field frame? integer The frame shown, counted from 1. Setting it freezes the sprite, until you set it to nil.
---@field shape? Shape
---@field size Vec|Size Reads as a vec.
---@field color Color Fills a shape or text, and tints a sprite.
---@field alpha number From 0 to 1.
---@field visible boolean
---@field flip Flip `true` mirrors left and right.
---@field anchor Anchor The part of the entity that is at `pos`, and that it turns around.
---@field hud boolean Whether the entity is placed on the screen instead of in the world.
---@field text? string|number Makes the entity a label with this text.
---@field font? string A font file in assets/.
---@field text_size number
---@field align? "left"|"center"|"right"
---@field solid Solidity `true` for a wall, or `"top"` for a one-way platform.
---@field hitbox Vec|Size|false The size of the box for walls and overlaps. Reads as a vec, or `false` for no box.
---@field radius number The distance that `walk_to` keeps from walls.
---@field ignores string[] The entity passes through solids that have one of these tags.
---@field stand? Point Where another entity stops when it walks to this one.
---@field vx number A body's velocity to the right, in px/s.
---@field vy number A body's velocity downward, in px/s.
---@field gravity number What is added to `vy` each second.
---@field remember? number How many seconds of past positions to keep, for `rewind` and `past`.
---@field behavior? Behavior
---@field state? string The behavior's current state. Setting it starts that state from the top.
---@field zoom number Only for the camera. 2 shows everything twice as large.
---@field direction Side Only for a parallax. The direction in which it scrolls.
---@field world_pos Vec Read only: the position in the world, with parent, rail and motion applied.
---@field world_angle number Read only.
---@field world_scale number Read only.
---@field velocity Vec Read only: the actual velocity in the last tick, in px/s.
---@field alive boolean Read only: false once the entity has been removed.
---@field ground? Entity Read only: the entity that a body stands on.
---@field [string] any
local Entity = {}

---Creates an entity.
---@param fields? EntityFields
---@return Entity
function spawn(fields) end

---The first entity with this name, or nil if there is none.
---@param name string
---@return Entity
function find(name) end

---The entities with a tag, or all of them, in spawn order.
---@param tag? string
---@return Entity[]
function all(tag) end

---The entities within a distance of a point, nearest first.
---@param point Point
---@param radius number
---@param tag? string
---@return Entity[]
function near(point, radius, tag) end

---The entities that cover a point, topmost first.
---@param point Point
---@param tag? string
---@return Entity[]
function at(point, tag) end

---Whether the entity has a tag.
---@param tag string
---@return boolean
function Entity:has(tag) end

---Removes the entity and its children, and cancels the actions that they own.
function Entity:remove() end

---Removes the entity after a time, even if the calling task is cancelled. `false` cancels the removal.
---@param seconds number|false
---@return Entity
function Entity:set_lifetime(seconds) end

---The distance from the entity to a point in the world.
---@param point Point
---@return number
function Entity:distance(point) end

---Turns `facing` toward a point.
---@param point Point
function Entity:face(point) end

---Converts a point from world coordinates to the coordinates that this entity's `pos` uses.
---@param point Point
---@return Vec
function Entity:to_local(point) end

---The entity's velocity at a point in the world, including its spin.
---@param point Point
---@return Vec
function Entity:velocity_at(point) end

---Where the entity was. It needs `remember`.
---@param seconds_ago number
---@return Vec
function Entity:past(seconds_ago) end

---Whether the two hitboxes overlap.
---@param other Entity
---@return boolean
function Entity:overlaps(other) end

---The entities that this entity overlaps.
---@param tag? string
---@return Entity[]
function Entity:touching(tag) end

---Whether a point is in range, with no wall in the way.
---@param point Point
---@param range? number|{ range: number?, angle: number? } `angle` is the full width of a cone around `facing`
---@return boolean
function Entity:sees(point, range) end
