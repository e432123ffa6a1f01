local trial = require "trial"

local adventure = require "retake.adventure"

test("pick_up walks to the item, and then has it", function()
  local hero, key = spawn {}, spawn { name = "key", pos = { 200, 0 }, stand = { 150, 0 } }
  local action = adventure.pick_up(hero, key)
  wait(1)
  expect(adventure.has "key").to_be(false)
  expect(action:wait()).to_be(true)
  expect({ hero.x, adventure.has "key", game.state.inventory }).to_equal { 150, true, { "key" } }
  expect(key.alive and key.visible).to_be(false)
end)

test("an item out of reach stays where it is", function()
  walk_area(trial.box(-50, -50, 50, 50))
  local key = spawn { name = "key", pos = { 300, 0 } }
  expect({ adventure.pick_up(spawn {}, key):wait() }).to_equal { false, "unreachable" }
  expect({ adventure.has "key", key.alive }).to_equal { false, true }
end)

test("another walk calls a pick_up off", function()
  local hero = spawn {}
  local action = adventure.pick_up(hero, spawn { name = "key", pos = { 200, 0 } })
  wait(0.5)
  hero:walk_to { 200, 0 }
  expect({ action:wait() }).to_equal { false, "interrupted" }
  wait(2)
  expect(adventure.has "key").to_be(false)
end)

test("drop puts an item back in the world, by whoever held it", function()
  local hero = spawn { speed = 1000 }
  adventure.pick_up(hero, spawn { name = "key", pos = { 200, 0 } }):wait()
  hero:walk_to({ 0, 300 }):wait()
  adventure.drop(hero, "key"):wait()
  expect(adventure.has "key").to_be(false)
  expect(find("key").pos).to_be_near(hero.pos, 40)
  expect(find("key").visible).to_be(true)
end)

test(
  "use walks to the target, and sends it the item and the user",
  { state = { inventory = { "key" } } },
  function()
    local hero, door, log = spawn {}, spawn { pos = { 200, 0 }, stand = { 150, 0 } }, {}
    door:on("use", function(_, name, user)
      log[#log + 1] = { name, user, user.x }
    end)
    expect(adventure.use(hero, "key", door):wait()).to_be(true)
    expect(log).to_equal { { "key", hero, 150 } }
  end
)
