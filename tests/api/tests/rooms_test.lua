-- Random rooms of tiles, slopes, platforms and stacked solid bodies.

local trial = require "trial"

local WIDTH, HEIGHT = 16, 10
local CORNERS = {
  ["#"] = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } },
  ["/"] = { { 0, 1 }, { 1, 0 }, { 1, 1 } },
  ["`"] = { { 0, 0 }, { 1, 1 }, { 0, 1 } },
  ["_"] = { { 0, 0.5 }, { 1, 0.5 }, { 1, 1 }, { 0, 1 } },
}
local AXES = { vec(1, 0), vec(0, 1), vec(1, 1):normalized(), vec(1, -1):normalized() }

local function random_rows()
  local rows = {}
  for y = 1, HEIGHT do
    local keys = y == HEIGHT - 1 and "......../`_#" or "...................#-/`_"
    rows[y] = ""
    for x = 1, WIDTH do
      local key, is_edge = math.random(#keys), x == 1 or x == WIDTH or y == 1 or y == HEIGHT
      rows[y] = rows[y] .. (is_edge and "#" or keys:sub(key, key))
    end
  end
  return rows
end

-- How deep a body is in the tiles, by trying every tile near it on every axis.
local function depth_in_tiles(rows, body)
  local deepest, half = 0, body.size / 2
  for y = math.max(body.y // 32 - 1, 1), math.min(body.y // 32 + 3, HEIGHT) do
    for x = math.max(body.x // 32 - 1, 1), math.min(body.x // 32 + 3, WIDTH) do
      local corners, depth = CORNERS[rows[y]:sub(x, x)], math.huge
      for _, axis in ipairs(corners and AXES or {}) do
        local least, most = math.huge, -math.huge
        for _, corner in ipairs(corners) do
          local along = ((x - 1 + corner[1]) * 32 - body.x) * axis.x
            + ((y - 1 + corner[2]) * 32 - body.y) * axis.y
          least, most = math.min(least, along), math.max(most, along)
        end
        local reach = half.x * math.abs(axis.x) + half.y * math.abs(axis.y)
        depth = math.min(depth, reach - least, most + reach)
      end
      deepest = math.max(deepest, corners and depth or 0)
    end
  end
  return deepest
end

local function depth_in(one, other)
  local apart, reach = one.world_pos - other.world_pos, (one.size + other.size) / 2
  return math.min(reach.x - math.abs(apart.x), reach.y - math.abs(apart.y))
end

local function is_clear(rows, body)
  for _, wall in ipairs(all "wall") do
    if wall ~= body and depth_in(body, wall) > 1e-3 then
      return false
    end
  end
  return depth_in_tiles(rows, body) <= 1e-3
end

local function add_platform()
  local is_wall = math.random(2) == 1
  local way = path.line { { 0, 0 }, trial.point(-150, 150) }
  spawn {
    name = "platform",
    pos = { trial.number(64, 448), trial.number(64, 256) },
    size = { math.random(20, 80), math.random(2, 16) },
    solid = is_wall or "top",
    tags = is_wall and "wall" or nil,
    motion = way:over(trial.number(0.3, 4), { loop = "pingpong" }),
  }
end

-- Adds a body where there is room. One in two is put on top of the last.
local function add_body(rows, bodies, is_solid)
  local body = spawn { size = { math.random(6, 36), math.random(6, 36) }, gravity = math.random(0, 5) * 400 }
  local last = bodies[#bodies]
  repeat
    if last and math.random(2) == 1 then
      body.pos = last.pos - vec(0, (last.size.y + body.size.y) / 2)
    else
      body.pos = { trial.number(40, 470), trial.number(40, 280) }
    end
    local is_free = body.y > 32 and is_clear(rows, body)
    for _, other in ipairs(bodies) do
      is_free = is_free and depth_in(body, other) < 1e-3
    end
  until is_free
  body.solid, body.tags = is_solid, is_solid and "wall" or nil
  body:set_physics {
    bounce = math.random(4) == 1 and math.random() or 0,
    friction = math.random(0, 1) * 300,
    step = math.random(0, 1) * 8,
    pushable = math.random(2) == 1,
  }
  body:on("crushed", function()
    body.is_crushed = true
  end)
  bodies[#bodies + 1] = body
end

local function stays_out_of_walls(platforms)
  local rows, bodies = random_rows(), {}
  trial.level(rows)
  for _ = 1, platforms do
    add_platform()
  end
  for i = 1, 10 do
    add_body(rows, bodies, i % 3 > 0)
  end
  every(0.1, function()
    local body = bodies[math.random(#bodies)]
    local pace = ({ 100, 300, 2000 })[math.random(3)]
    body.vx, body.vy = trial.number(-pace, pace), math.random(0, 1) * trial.number(-2 * pace, pace)
  end)
  trial.ticks(4 // game.dt, function(tick)
    for i, body in ipairs(bodies) do
      local is_inside = body.x > 32 and body.x < 480 and body.y > 32 and body.y < 288
      if body.alive and not body.is_crushed and not (is_inside and is_clear(rows, body)) then
        error(("body %d is in a wall or beyond one at tick %d"):format(i, tick))
      elseif body.alive and body.is_crushed and body.solid and platforms == 0 and is_clear(rows, body) then
        error(("body %d is crushed by nothing at tick %d"):format(i, tick))
      end
    end
    for _, body in ipairs(bodies) do
      if body.is_crushed then
        body:remove()
      end
    end
  end)
end

for seed = 1, 12 do
  for _, rate in ipairs { 30, 60, 144 } do
    local options = { seed = seed, rate = rate }
    test(
      ("no body ends a tick in a wall unless crushed, with seed %d at %d Hz"):format(seed, rate),
      options,
      function()
        stays_out_of_walls(seed % 4)
      end
    )
  end
end
