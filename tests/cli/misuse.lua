-- Calls and sets things at random. It prints WRONG where Retake misbehaves.
local names, random, depth = require "names", math.random, 0
local made, entities = {}, { camera }

local function pick(list)
  return list[random(#list)]
end

local act

local function callback()
  if depth < 3 then
    depth = depth + 1
    pick({ act, act, spawn, function() end })()
    if random(4) == 1 then
      pcall(camera.remove, pick(entities))
    end
    depth = depth - 1
  end
end

local function number()
  return pick {
    0,
    1,
    -1,
    0.5,
    4,
    32,
    300,
    1e-9,
    1e-300,
    1e6,
    1e15,
    -1e15,
    1e308,
    0 / 0,
    1 / 0,
    -1 / 0,
    math.mininteger,
  }
end

local function point()
  return random(4) == 1 and { number(), number() } or { random(-99, 99), random(-99, 99) }
end

local value

local function options()
  local option =
    pick { "speed", "duration", "ease", "loop", "within", "every", "spread", "directions", "radius", "lag" }
  return { [random(2) == 1 and option or pick(names.fields)] = value() }
end

-- stylua: ignore
local makers = {
  number, number, point, point, point, options, options,
  function() end,
  function() return random(2) == 1 end,
  function() return pick { "", "red", "top", "left", "repeat", "pingpong", "enter", "wall", "dot.png", "#", "\0\255", "M0 0h9" } end,
  function() return pick(entities) end,
  function() return pick(entities) end,
  function() return pick(made) end,
  function() return { point(), point(), point(), point() } end,
  function() return callback end,
}

function value()
  return (pick(makers)())
end

local busy = behavior {
  start = callback,
  update = function()
    return random(20) == 1 and callback()
  end,
  on = { enter = callback, leave = callback, wall = callback, crushed = callback, click = callback },
  states = {
    only = function()
      local _ <close> = setmetatable({}, { __close = callback })
      race(0.3, callback)
    end,
  },
}
made = {
  busy,
  cutscene(callback),
  timer(1),
  vec(1, 2),
  path.circle(9),
  spin(1) + path.circle(9):over(1),
  after(1, callback),
}

local function owner(class)
  for _ = 1, 20 do
    local thing = pick(made)
    if getmetatable(thing) == class:lower() then
      return thing
    end
  end
  return class == "Camera" and camera or pick(entities)
end

local skipped = { ["game.quit"] = true, ["game.go"] = true, wait = true, race = true, ["Action:wait"] = true }

local function attempt()
  local name = pick(names.functions)
  local head, mark, tail = name:match "^(%w+)([.:])(.+)$"
  if random(3) == 1 then
    pick({ game, clock, pick(entities), pick(entities), pick(entities) })[pick(names.fields)] = value()
  elseif mark == ":" and not skipped[name] then
    local self = owner(head)
    return (self[tail](random(9) > 1 and self or value(), value(), value()))
  elseif not skipped[name] then
    return ((head and (_G[head] or require "retake.adventure")[tail] or _G[name])(value(), value(), value()))
  end
end

function act()
  local ok, result = pcall(attempt)
  game.paused = false
  if not ok and not (type(result) == "string" and result:find "^scripts/main.lua:%d+: ") then
    print("WRONG", result)
  elseif ok and getmetatable(result) == "entity" then
    entities[#entities + 1] = result
  elseif ok and type(result) == "userdata" then
    made[#made + 1] = result
  end
end

entities[2] = tiles { rows = { "#..#", "####" }, legend = { ["#"] = { solid = true } } }
for n = 1, 6 do
  entities[#entities + 1] =
    spawn { pos = { n * 9, 0 }, behavior = busy, gravity = 99, solid = n > 3, remember = 1 }
end
every(0, function()
  for _ = 1, 30 do
    act()
  end
  for _, entity in ipairs(all()) do
    local pos, velocity = entity.world_pos, entity.velocity
    if pos ~= pos + vec(0, 0) or velocity.x ~= velocity.x then
      print("WRONG", pos, velocity)
    end
  end
end)
