-- retake.adventure: picking things up, dropping and using them.

local game, task, spawn, error, type = game, task, spawn, error, type
local ipairs, insert, remove = ipairs, table.insert, table.remove

local adventure = {}

---The fields of each item picked up in this scene, kept until the item is dropped.
---@type table<string, table<string, any>>
local carried = {}

-- stylua: ignore
local SAVED_FIELDS = {
  "tags", "sprite", "shape", "size", "color", "alpha", "flip", "anchor", "angle", "scale", "z", "depth", "hitbox",
  "solid", "text", "font", "text_size", "behavior",
}

---@return string[]
local function inventory()
  game.state.inventory = game.state.inventory or {}
  return game.state.inventory
end

---@param name string
---@return integer?
local function index_of(name)
  for index, item in ipairs(game.state.inventory or {}) do
    if item == name then
      return index
    end
  end
end

---@param call string
---@param role string
---@param value any
local function expect_entity(call, role, value)
  if getmetatable(value) ~= "entity" then
    error(call .. " expects an entity for " .. role .. ", got " .. type(value), 3)
  end
end

---@param call string
---@param name any
local function expect_name(call, name)
  if type(name) ~= "string" then
    error(call .. " expects an item's name, got " .. type(name), 3)
  end
end

---@param name string
---@return boolean
function adventure.has(name)
  expect_name("has", name)
  return index_of(name) ~= nil
end

---@param who any
---@param item any
---@return any
function adventure.pick_up(who, item)
  expect_entity("pick_up", "who picks it up", who)
  expect_entity("pick_up", "the item", item)
  if not item.name then
    error("pick_up expects an item with a name, which is what the inventory keeps", 2)
  end
  return task(function()
    local arrived, reason = who:walk_to(item):wait()
    if not arrived then
      return false, reason
    elseif not item.alive then
      return false, "removed"
    end
    local fields = { name = item.name }
    for _, field in ipairs(SAVED_FIELDS) do
      fields[field] = item[field]
    end
    for field, value in pairs(item) do
      fields[field] = value
    end
    carried[item.name] = fields
    insert(inventory(), item.name)
    item:remove()
    return true
  end)
end

---The action's result is the item as it was when it was picked up in this scene, or else a plain entity of that name.
---@param who any
---@param name string
---@param point? any where to walk first
---@return any
function adventure.drop(who, name, point)
  expect_entity("drop", "who drops it", who)
  expect_name("drop", name)
  return task(function()
    if point and index_of(name) then
      local arrived, reason = who:walk_to(point):wait()
      if not arrived then
        return false, reason
      end
    end
    local index = index_of(name)
    if not index then
      return false, "missing"
    end
    remove(inventory(), index)
    local fields = carried[name] or { name = name }
    fields.pos = who.world_pos
    return spawn(fields)
  end)
end

---@param who any
---@param name string
---@param target any
---@return any
function adventure.use(who, name, target)
  expect_entity("use", "who uses it", who)
  expect_name("use", name)
  expect_entity("use", "the target", target)
  return task(function()
    if not index_of(name) then
      return false, "missing"
    end
    local arrived, reason = who:walk_to(target):wait()
    if not arrived then
      return false, reason
    end
    target:emit("use", name, who)
    return true
  end)
end

return adventure
