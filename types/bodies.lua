---@meta
-- A body's physics, and queries about walls.

---@class Physics
---@field bounce? number The fraction of its speed with which the body bounces off a wall, from 0 to 1.
---@field friction? number How fast the body slows down on the ground, in px/s². Without gravity, it slows down all the time.
---@field step? number The height of a ledge that the body can walk onto. Without gravity, the size of a corner that it can slip round.
---@field pushable? boolean Whether other bodies can push this body from the side. This body must be solid.

---@class RayOptions
---@field tag? string Entities with this tag stop the ray too.
---@field ignores? string|string[] The ray passes through solids that have one of these tags.
---@field platforms? boolean Whether one-way platforms stop the ray.

---@class RayHit
---@field point Vec
---@field normal Vec
---@field distance number
---@field entity? Entity The wall's entity, or nil for the edge of the walk area.

---@class Entity
local Entity = {}

---Makes the entity a body, and changes the physics options that you name.
---@param physics Physics
---@return Entity
function Entity:set_physics(physics) end

---The wall that the entity touches on that side: an entity, `true` for the edge of the walk area, or nil.
---@param side Side
---@return Entity|true|nil
function Entity:wall_at(side) end

---The first wall on the line between two points. A wall that contains `from` is ignored.
---@param from Point
---@param to Point
---@param options? RayOptions
---@return RayHit?
function raycast(from, to, options) end
