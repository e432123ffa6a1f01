---@meta
-- A body's physics, and asking about walls.

---@class Physics
---@field bounce? number The share of its speed into a wall that it gets back, from 0 to 1.
---@field friction? number Pixels a second that it loses each second on its ground, or always if it has no gravity.
---@field step? number The height of a ledge that it walks onto, or without gravity, of a corner that it slips round.
---@field pushable? boolean Whether bodies that press on its side move it. It must be solid.

---@class RayOptions
---@field tag? string Entities with this tag stop the ray too.
---@field ignores? string|string[] Tags of the solids that it passes through.
---@field platforms? boolean Whether one-way platforms stop it.

---@class RayHit
---@field point Vec
---@field normal Vec
---@field distance number
---@field entity? Entity There is none for the edge of the walk area.

---@class Entity
local Entity = {}

---Makes it a body, and changes the parts of its physics that are named.
---@param physics Physics
---@return Entity
function Entity:set_physics(physics) end

---The wall that it touches on a side. The edge of the walk area is `true`.
---@param side Side
---@return Entity|true|nil
function Entity:wall_at(side) end

---The first wall on the way between two points. One that holds `from` is passed over.
---@param from Point
---@param to Point
---@param options? RayOptions
---@return RayHit?
function raycast(from, to, options) end
