-- The way up to the balloon, seen from the side.

local room = require "room"
local sky = require "sky"

game.music "music/road.ogg"
sky(0)
local level = tiles {
  name = "level",
  rows = {
    "....................................................................................",
    "....................................................................................",
    "....................................................................................",
    "....................................................................................",
    "....................................................................................",
    "....................................................................................",
    "....................................................................................",
    "...................................................................---..############",
    "..............................############..........########..---.......%%%%%%%%%%%%",
    "..............................%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "..............................%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "..............................%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "..............................%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "..............................%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "........../#####...###########%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "........./<%%%%%...%%%%%%%%%%%%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "#########<%%%%%%...%%%%%%%%%%%%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "%%%%%%%%%%%%%%%%...%%%%%%%%%%%%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "%%%%%%%%%%%%%%%%...%%%%%%%%%%%%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
    "%%%%%%%%%%%%%%%%...%%%%%%%%%%%%%%%%%%%%%%%..........%%%%%%%%............%%%%%%%%%%%%",
  },
  legend = {
    ["#"] = { sprite = "tiles/turf.png", solid = true },
    ["%"] = { sprite = "tiles/soil.png", solid = true },
    ["<"] = { sprite = "tiles/turf_under_rise.png", solid = true },
    ["/"] = { sprite = "tiles/rise.png", solid = true, shape = { { 0, 1 }, { 1, 0 }, { 1, 1 } } },
    ["-"] = { sprite = "tiles/plank.png", solid = "top" },
  },
}
for _, x in ipairs { -16, level.size.x + 16 } do
  spawn { pos = { x, 0 }, size = { 32, 2000 }, solid = true, visible = false }
end

---The middle of a tile's upper edge.
---@param column integer
---@param row integer
---@return Vec
local function top_of(column, row)
  return level:cell(column, row) - vec(0, 16)
end

tiles {
  tags = "ladder",
  pos = top_of(30, 9) - vec(16, 0),
  rows = { "H", "H", "H", "H", "H", "H" },
  legend = { H = { sprite = "tiles/ladder.png" } },
}
spawn {
  pos = top_of(30, 9),
  size = { 32, 4 },
  anchor = { 0.5, 0 },
  solid = "top",
  tags = "top rung",
  visible = false,
}
spawn {
  name = "ferry",
  pos = top_of(42, 9) + vec(16 + 40, 10),
  sprite = "props/platform.png",
  solid = "top",
  motion = path.line({ { 0, 0 }, { 240, 0 } }):over(6, { loop = "pingpong", ease = "in_out_sine" }),
}
for _, pos in ipairs { top_of(6, 17), top_of(36, 9) } do
  spawn { pos = pos + vec(0, 6), z = -1, sprite = "props/tree.png", anchor = "feet" }
end
for _, pos in ipairs { top_of(27, 15), top_of(58, 9) } do
  spawn {
    tags = "slime",
    pos = pos,
    sprite = "actors/slime.json",
    anchor = "feet",
    behavior = require "behaviors.slime",
  }
end

room.door(top_of(3, 17), "market")
local hero = room.enter(top_of(3, 17), true)
camera:track(hero, { lag = 0.2, bounds = { 0, -200, level.size.x, level.size.y + 200 } })

-- A fall leads back to the last torch that was passed.
local safe = hero.pos
for _, pos in ipairs { top_of(14, 15), top_of(34, 9) } do
  local torch =
    spawn { pos = pos, sprite = "props/torch.json", anchor = "feet", hitbox = { 20, 200 }, color = "gray" }
  torch:on("enter", function(_, other)
    if other == hero and safe ~= pos then
      safe, torch.color = pos, "white"
      sound "sounds/coin.wav"
    end
  end)
end
on("hurt", function()
  sound "sounds/hit.wav"
  room.respawn(safe)
end)
every(0.1, function()
  if hero.y > level.size.y + 80 then
    emit "hurt"
  end
end)

local balloon =
  spawn { pos = top_of(81, 8), sprite = "props/moored_balloon.png", anchor = "feet", scale = 2, z = 2 }
local pilot = spawn { pos = top_of(78, 8), sprite = "actors/sailor.json", anchor = "feet", facing = "left" }
wait(function()
  return hero.ground and hero:distance(pilot) < 130
end)
play(require "cutscenes.flight", hero, find "dog", pilot, balloon)
