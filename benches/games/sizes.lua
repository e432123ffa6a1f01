-- Work that must cost in proportion to how much of it there is. The benchmark says which, and how much.

---@type fun(name: string): any
local setting = _G["setting"]
local count = setting "count"

---@type table<string, function>
local jobs = {}

function jobs.children()
  local parent = spawn {}
  for place = 1, count do
    spawn { parent = parent, x = place, tags = "child" }
  end
  wait()
  for _, child in ipairs(all "child") do
    child:remove()
  end
end

function jobs.followers()
  local leader = spawn { remember = 10 }
  leader:move_to { 1000, 0 }
  for _ = 1, count do
    spawn({}):trail(leader, { within = 20 })
  end
end

function jobs.speakers()
  for place = 1, count do
    spawn({ pos = { place % 100 * 40, place // 100 * 40 } }):say "Hello there."
  end
end

function jobs.bullets()
  spawn({ pos = { 200, 0 }, size = 64 }):on("enter", function() end)
  while true do
    for _ = 1, count // 100 do
      local bullet = spawn { size = 4, speed = 300, tags = "bullet" }
      task(function()
        bullet:move_by(vec(300, 0):rotated(math.random() * 2 * math.pi)):wait()
        bullet:remove()
      end)
    end
    wait()
  end
end

function jobs.keys()
  local set = {}
  for place = 1, count do
    set["key " .. place] = true
  end
  while next(set) do
    set[next(set)] = nil
  end
end

jobs[setting "workload"]()
