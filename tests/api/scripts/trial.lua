-- What the tests share: bounds, seeded chance, and ways to watch a world tick by tick.
local trial = {}

function trial.at_most(value, most)
  if not (value <= most) then
    error(("expected at most %s, got %s"):format(most, value), 2)
  end
end

function trial.at_least(value, least)
  if not (value >= least) then
    error(("expected at least %s, got %s"):format(least, value), 2)
  end
end

function trial.between(value, least, most)
  if not (value >= least and value <= most) then
    error(("expected from %s to %s, got %s"):format(least, most, value), 2)
  end
end

function trial.at_each_rate(name, fn)
  for _, rate in ipairs { 30, 60, 144 } do
    test(("%s, at %d Hz"):format(name, rate), { rate = rate }, fn)
  end
end

function trial.with_seeds(count, name, fn)
  for seed = 1, count do
    test(("%s, with seed %d"):format(name, seed), { seed = seed }, fn)
  end
end

function trial.number(least, most)
  return least + (most - least) * math.random()
end

function trial.point(least, most)
  return vec(trial.number(least, most), trial.number(least, most))
end

function trial.points(count, least, most)
  local points = {}
  for i = 1, count do
    points[i] = trial.point(least, most)
  end
  return points
end

function trial.ticks(count, each)
  for tick = 1, count do
    wait()
    if each then
      each(tick)
    end
  end
end

-- Calls `each` after every tick of an action, which must end within `seconds`. Returns the reason.
function trial.watch(action, seconds, each)
  local deadline = game.time + seconds
  while action.running do
    if game.time > deadline then
      error(("expected the action to end within %s s"):format(seconds), 2)
    end
    wait()
    if each then
      each()
    end
  end
  return action.reason
end

-- The moment that the calling task has reached, which lies before `game.time` when it has time left over.
-- It is read from how far a probe at 1 px/s gets in the next second, so it takes that second.
function trial.moment()
  local probe = spawn { speed = 1 }
  probe:move_to { 100, 0 }
  wait(1)
  local moment = game.time - probe.x
  probe:remove()
  return moment
end

-- The point at a distance along straight lines through `points`.
function trial.along(points, distance)
  for i = 2, #points do
    local leg = points[i - 1]:distance(points[i])
    if distance < leg then
      return points[i - 1]:lerp(points[i], distance / leg)
    end
    distance = distance - leg
  end
  return points[#points]
end

-- A solid entity between these edges.
function trial.block(left, top, right, bottom, fields)
  fields = fields or {}
  fields.pos, fields.size = { (left + right) / 2, (top + bottom) / 2 }, { right - left, bottom - top }
  fields.solid = fields.solid or true
  return spawn(fields)
end

-- A tile layer in which "#" is a wall.
function trial.walls(rows, fields)
  fields = fields or {}
  fields.rows, fields.tile = rows, fields.tile or 32
  fields.legend = { ["#"] = { color = "gray", solid = true } }
  return tiles(fields)
end

local TILES = {
  ["#"] = { color = "gray", solid = true },
  ["-"] = { color = "gray", solid = "top" },
  ["/"] = { color = "gray", solid = true, shape = { { 0, 1 }, { 1, 0 }, { 1, 1 } } },
  ["`"] = { color = "gray", solid = true, shape = { { 0, 0 }, { 1, 1 }, { 0, 1 } } },
  ["_"] = { color = "gray", solid = true, shape = { { 0, 0.5 }, { 1, 0.5 }, { 1, 1 }, { 0, 1 } } },
}

-- A tile layer of walls "#", platforms "-", slopes "/" and "`", and half tiles "_".
function trial.level(rows)
  return tiles { rows = rows, legend = TILES }
end

-- A body of 20 by 40 with gravity, whose place is between its feet.
function trial.runner(x, y, fields)
  fields = fields or {}
  fields.pos, fields.size, fields.anchor = { x, y }, fields.size or { 20, 40 }, "feet"
  fields.gravity, fields.speed = fields.gravity or 1600, fields.speed or 200
  return spawn(fields)
end

-- Holds a body's `vx` for a time.
function trial.run(body, vx, seconds, each)
  for _ = 1, math.floor(seconds / game.dt + 0.5) do
    body.vx = vx
    wait()
    if each then
      each()
    end
  end
end

-- The list of what an entity's handler has been given, which grows as the event comes.
function trial.heard(entity, name)
  local log = {}
  entity:on(name, function(_, ...)
    log[#log + 1] = { ... }
  end)
  return log
end

function trial.box(left, top, right, bottom)
  return { { left, top }, { right, top }, { right, bottom }, { left, bottom } }
end

function trial.distance_to_box(point, left, top, right, bottom)
  return vec(math.max(left - point.x, 0, point.x - right), math.max(top - point.y, 0, point.y - bottom)):length()
end

-- Presses a key, and releases it a tick later. It takes two ticks.
function trial.tap(key, options)
  simulate.press(key, options)
  wait()
  simulate.release(key, options)
  wait()
end

-- An entity whose `update` counts the presses and releases of a key.
function trial.key_counter(key, fields)
  fields = fields or {}
  fields.presses, fields.releases = 0, 0
  fields.behavior = behavior {
    update = function(self)
      self.presses = self.presses + (input.pressed(key) and 1 or 0)
      self.releases = self.releases + (input.released(key) and 1 or 0)
    end,
  }
  return spawn(fields)
end

-- A value for a `<close>` variable.
function trial.on_close(fn)
  return setmetatable({}, { __close = fn })
end

return trial
