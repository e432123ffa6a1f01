---@meta
-- An entity's own time, its slices, and how its picture is squashed and blended.

---@alias Blend "normal"|"add"|"multiply"

---@class Entity
local Entity = {}

---A hit-stop for this entity and its children, from the next tick on.
---@param seconds number
---@return Action
function Entity:start_freeze(seconds) end

---Slows down or speeds up this entity and its children, from the next tick on.
---@param scale number from 0 to 100
---@return Entity
function Entity:set_time_scale(scale) end

---The seconds that this tick lasts for the entity.
---@return number
function Entity:get_dt() end

---The tag that is playing, and the frame's place in that tag, from 1.
---@return string? tag
---@return integer? place
function Entity:get_animation() end

---An unseen child that has the box of this Aseprite slice in each frame.
---@param name string
---@return Entity
function Entity:get_slice(name) end

---Stretches only the picture, about its anchor, and lets it spring back.
---@param stretch Size factors for the width and the height
---@param seconds? number the default is 0.3
---@return Action
function Entity:start_squash(stretch, seconds) end

---Sets how the entity's colours combine with what is behind it.
---@param mode Blend
---@return Entity
function Entity:set_blend(mode) end
