-- A level of 200 by 60 tiles, full of ledges. In each tick a body plans a way from one side to the other.

local WIDTH, HEIGHT = 200, 60

local cells = {}
for y = 1, HEIGHT do
  cells[y] = {}
  for x = 1, WIDTH do
    cells[y][x] = y == HEIGHT and x % 20 < 17 and "#" or "."
  end
end
for _ = 1, 700 do
  local x, y, key = math.random(4, WIDTH - 8), math.random(4, HEIGHT - 1), math.random(3) == 1 and "-" or "#"
  for along = 0, math.random(1, 4) do
    cells[y][x + along] = key
  end
end

-- Balconies on both sides, to start from and to end on.
local rows = {}
for y, row in ipairs(cells) do
  if y % 3 == 0 then
    row[1], row[2], row[3], row[WIDTH - 2], row[WIDTH - 1], row[WIDTH] = "-", "-", "-", "-", "-", "-"
  end
  rows[y] = table.concat(row)
end
tiles { rows = rows, legend = { ["#"] = { solid = true }, ["-"] = { solid = "top" } } }

---@param side integer 0 for the left, 1 for the right.
---@return Vec
local function balcony(side)
  return vec(16 + side * (WIDTH - 1) * 32, (math.random(HEIGHT // 3) * 3 - 1) * 32)
end

local hero = spawn { pos = balcony(0), size = { 20, 28 }, anchor = "feet", gravity = 1600, speed = 220 }
wait()
local side = 0
while true do
  hero.pos = balcony(side)
  side = 1 - side
  local move = hero:travel_to(balcony(side), { jump = 620 })
  wait()
  assert(move.running, move.reason)
end
