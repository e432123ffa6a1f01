---@meta
-- Entities: their fields, making and finding them, and asking about them.

---@alias Side "left"|"right"|"up"|"down"
---@alias Anchor "center"|"feet"|"top_left"|Vec|number[]
---@alias Shape "rect"|"circle"|Point[]|Path
---@alias Flip boolean|"horizontal"|"vertical"|"both"
---@alias Solidity boolean|"top"

---What `spawn` takes. Any other field is kept on the entity as the script's own.
---@class EntityFields
---@field name? string What `find` knows it by.
---@field tags? string|string[] What `all` and `has` know it by.
---@field pos? Point Its place, relative to its parent.
---@field x? number
---@field y? number
---@field angle? number Radians, clockwise.
---@field scale? number
---@field z? number Higher is in front.
---@field parent? Entity It moves, turns and scales with this one.
---@field rail? Path|Point[] Makes `x` a distance along this path, and `y` an offset to its right.
---@field motion? Motion An offset and an angle, added by the clock.
---@field depth? boolean Whether `depth { … }` scales it.
---@field speed? number Pixels a second for its moves. The default is 100.
---@field facing? Point|Side
---@field sprite? string An image, an Aseprite file or its JSON export, in assets/.
---@field frame? integer Holds the sprite at this frame, from 1.
---@field shape? Shape
---@field size? Size The default is the sprite's, or 32 by 32.
---@field color? Color Fills a shape or text, and tints a sprite.
---@field alpha? number From 0 to 1.
---@field visible? boolean
---@field flip? Flip `true` mirrors left and right.
---@field anchor? Anchor Which part of it is at `pos`. The default is `"center"`.
---@field hud? boolean Places it on the screen, not in the world.
---@field text? string|number A label.
---@field font? string A font file in assets/.
---@field text_size? number
---@field align? "left"|"center"|"right"
---@field solid? Solidity Makes it a wall; `"top"` makes it a one-way platform.
---@field hitbox? Size|false What meets walls and overlaps. The default is `size`, and `false` is nothing.
---@field radius? number The room that `walk_to` keeps from walls.
---@field ignores? string|string[] Tags of the solids that it passes through.
---@field stand? Point Where a walk to this entity ends.
---@field vx? number Makes it a body.
---@field vy? number Makes it a body.
---@field gravity? number Pixels a second squared. Makes it a body.
---@field remember? number Seconds of its past to keep, for `rewind` and `past`.
---@field behavior? Behavior
---@field state? string The state to begin in.
---@field [string] any

---A thing in the world. It also holds any field of the script's own.
---@class Entity
---@field name? string What `find` knows it by.
---@field tags string[] A copy: assign a new list to change them.
---@field pos Vec|Point Its place, relative to its parent. Setting it is a jump.
---@field x number
---@field y number
---@field angle number Radians, clockwise.
---@field scale number
---@field z number Higher is in front. At equal `z`, lower on the screen is.
---@field parent? Entity It moves, turns and scales with this one.
---@field rail? Path Makes `x` a distance along this path, and `y` an offset to its right.
---@field motion? Motion An offset and an angle, added by the clock.
---@field depth boolean Whether `depth { … }` scales it.
---@field speed number Pixels a second for its moves, which follow a change at once.
---@field facing Vec|any Reads as a unit vector, and takes a point or a side. Moves and bodies update it.
---@field sprite? string An image, an Aseprite file or its JSON export, in assets/.
---@field frame? integer The frame shown, from 1. Setting it holds that frame, and nil lets go.
---@field shape? Shape
---@field size Vec|Size Reads as a vec.
---@field color Color Fills a shape or text, and tints a sprite.
---@field alpha number From 0 to 1.
---@field visible boolean
---@field flip Flip `true` mirrors left and right.
---@field anchor Anchor Which part of it is at `pos`, and what it turns about.
---@field hud boolean Whether it is placed on the screen, not in the world.
---@field text? string|number A label.
---@field font? string A font file in assets/.
---@field text_size number
---@field align? "left"|"center"|"right"
---@field solid Solidity Whether it is a wall; `"top"` is a one-way platform.
---@field hitbox Vec|Size|false What meets walls and overlaps. Reads as a vec, or `false` for nothing.
---@field radius number The room that `walk_to` keeps from walls.
---@field ignores string[] Tags of the solids that it passes through.
---@field stand? Point Where a walk to this entity ends.
---@field vx number A body's pixels a second to the right.
---@field vy number A body's pixels a second downward.
---@field gravity number What is added to `vy` each second.
---@field remember? number Seconds of its past to keep, for `rewind` and `past`.
---@field behavior? Behavior
---@field state? string Its behavior's state. Setting it enters that state afresh.
---@field zoom number The camera's only: 2 shows everything twice as large.
---@field direction Side A parallax's only: the way that it scrolls.
---@field world_pos Vec Read only: its place with parent, rail and motion applied.
---@field world_angle number Read only.
---@field world_scale number Read only.
---@field velocity Vec Read only: how it moved in the last tick, in pixels a second.
---@field alive boolean Read only: false once it is removed.
---@field ground? Entity Read only: what a body stands on.
---@field [string] any
local Entity = {}

---Makes an entity.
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

---Whether it has a tag.
---@param tag string
---@return boolean
function Entity:has(tag) end

---Takes it out of the world, and cancels all that it owns.
function Entity:remove() end

---Removes it after a time, whoever called this. `false` takes that back.
---@param seconds number|false
---@return Entity
function Entity:set_lifetime(seconds) end

---Its distance from a point of the world.
---@param point Point
---@return number
function Entity:distance(point) end

---Turns `facing` toward a point.
---@param point Point
function Entity:face(point) end

---A point of the world, in the space that this entity's `pos` is in.
---@param point Point
---@return Vec
function Entity:to_local(point) end

---How fast the part of it at a point of the world is moving, spin included.
---@param point Point
---@return Vec
function Entity:velocity_at(point) end

---Where it was. It needs `remember`.
---@param seconds_ago number
---@return Vec
function Entity:past(seconds_ago) end

---Whether the two hitboxes overlap.
---@param other Entity
---@return boolean
function Entity:overlaps(other) end

---The entities that it overlaps.
---@param tag? string
---@return Entity[]
function Entity:touching(tag) end

---Whether a point is in range, with no wall in the way.
---@param point Point
---@param range? number|{ range: number?, angle: number? } `angle` is the whole width of a cone about `facing`
---@return boolean
function Entity:sees(point, range) end
