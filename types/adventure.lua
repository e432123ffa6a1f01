---@meta retake.adventure
-- An inventory, which is kept in `game.state.inventory` as a list of names.

local adventure = {}

---Whether the inventory holds an item.
---@param name string
---@return boolean
function adventure.has(name) end

---Walks to an item that has a name, and moves it from the world to the inventory.
---@param who Entity
---@param item Entity
---@return Action
function adventure.pick_up(who, item) end

---Puts an item down where `who` stands. The result is the new entity, or `false, "missing"` if the item is not held.
---@param who Entity
---@param name string
---@param point? Point where to walk first
---@return Action
function adventure.drop(who, name, point) end

---Walks to a target, and sends it the event `"use"` with the item's name and `who`.
---@param who Entity
---@param name string
---@param target Entity
---@return Action
function adventure.use(who, name, target) end

return adventure
