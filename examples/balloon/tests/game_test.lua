local function tap(key)
  simulate.press(key)
  wait()
  simulate.release(key)
  wait()
end

local function use(thing)
  find("hero").pos = find(thing).pos + vec(0, 26)
  tap "enter"
  wait(1)
end

local arrived = { has_arrived = true }

test("a new game starts in the market", { scene = "main" }, function()
  tap "1"
  wait(1)
  expect(game.scene).to_be "market"
end)

test("the language is switched", { scene = "main" }, function()
  tap "2"
  expect(game.language).to_be "fr"
end)

test("the gate is locked without the key", { scene = "market", state = arrived }, function()
  use "door to cliffs"
  expect(game.scene).to_be "market"
end)

test("the key opens it", { scene = "market", state = { has_arrived = true, has_key = true } }, function()
  use "door to cliffs"
  expect(game.scene).to_be "cliffs"
  expect(game.state.came_from).to_be "market"
end)

test("coming back, the hero stands before the same door", {
  scene = "market",
  state = { has_arrived = true, came_from = "storehouse" },
}, function()
  expect(find("hero").pos).to_be(find("door to storehouse").pos + vec(0, 26))
end)

test("the pause menu holds the crowd, and saves", { scene = "market", state = arrived }, function()
  wait(1)
  game.state.has_errand = true
  tap "p"
  local shopper = all("shopper")[1]
  local pos = shopper.pos
  tap "down"
  expect(shopper.pos).to_be(pos)
  tap "5"
  wait(0.5)
  expect(game.scene).to_be "main"
  expect(game.saves()[1].state.has_errand).to_be(true)
end)

test("a guard throws out a hero in front, and the dog too", { scene = "storehouse" }, function()
  wait(2)
  local guard, hero = all("guard")[1], find "hero"
  hero.pos = guard.pos - guard.facing * 20
  wait(0.2)
  expect(hero:distance(guard) < 40).to_be(true)
  hero.pos = guard.pos + guard.facing * 40
  wait(4)
  expect(hero.pos).to_be(find("door to market").pos + vec(0, 26))
  expect(find("dog"):distance(hero) < 45).to_be(true)
end)

test("the ladder leads to the top of the cliff, and down again", { scene = "cliffs" }, function()
  all("slime")[1]:remove()
  local hero, ladder = find "hero", all("ladder")[1]
  hero.pos = ladder.pos + vec(16, 192)
  simulate.press "up"
  wait(2)
  simulate.release "up"
  wait(0.5)
  expect(hero.y).to_be_near(ladder.y, 0.01)
  simulate.press "down"
  wait(2)
  expect(hero.y).to_be_near(ladder.y + 192, 0.01)
end)

test("after a fall both are back at the last safe place", { scene = "cliffs" }, function()
  local hero = find "hero"
  local start = hero.pos
  hero.pos = vec(560, 500)
  wait(2)
  expect(hero.pos).to_be_near(start, 0.01)
  expect(find("dog"):distance(hero) < 45).to_be(true)
end)
