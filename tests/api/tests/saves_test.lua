local function names()
  local found = {}
  for position, save in ipairs(game.saves()) do
    found[position] = save.slot
  end
  return found
end

test("a test starts with no saved games", function()
  expect(game.saves()).to_equal {}
  expect({ game.load "first" }).to_equal { false, 'there is no saved game "first"' }
end)

test("a save holds the scene and a copy of the state", { scene = "cellar" }, function()
  game.state = { coins = 3, at = vec(1, 2), bag = { "key" } }
  expect({ game.save "first" }).to_equal { true }
  game.state.bag[2] = "rope"
  game.saves()[1].state.coins = 9
  expect(game.saves()).to_equal {
    { slot = "first", scene = "cellar", state = { coins = 3, at = vec(1, 2), bag = { "key" } } },
  }
end)

test("loading goes to that scene with that state", { scene = "cellar" }, function()
  game.state = { coins = 3 }
  game.save("first", { moment = true })
  game.state.coins = 4
  game.go "main"
  game.load "first"
  expect(game.scene).to_be "cellar"
  expect(game.state).to_equal { coins = 3 }
end)

test("another table can be stored in place of the state", function()
  game.state.coins = 3
  game.save("settings", { state = { volume = 0.5 } })
  expect(game.saves()[1].state).to_equal { volume = 0.5 }
  expect(game.state).to_equal { coins = 3 }
end)

test("another scene can be stored in place of this one", function()
  game.save("old", { scene = "cellar", state = { coins = 1 } })
  expect(game.saves()).to_equal { { slot = "old", scene = "cellar", state = { coins = 1 } } }
  expect(function()
    game.save("old", { scene = "celar" })
  end).to_fail_with 'did you mean "cellar"'
end)

test("a table that is in the state twice stays one table", function()
  local sword = { edge = 10 }
  game.state = { bag = { sword, { edge = 10 } }, hand = sword }
  game.save "a"
  game.go "main"
  expect(game.state.hand).to_be(game.state.bag[1])
  game.load "a"
  game.state.hand.edge = 9
  expect(game.state.bag).to_equal { { edge = 9 }, { edge = 10 } }
end)

test("the event loaded comes in the tick after a load", function()
  game.save "a"
  game.load "a"
  local tick = game.tick
  expect(event("loaded"):wait()).to_equal { slot = "a", moment = false }
  expect(game.tick).to_be(tick + 1)
end)

test("slots are listed by name, a number is a name, and erasing twice is no failure", function()
  for _, slot in ipairs { "b", 2, "a", "2" } do
    game.save(slot)
  end
  expect(names()).to_equal { "2", "a", "b" }
  expect(game.erase "a" and game.erase "a" and game.erase(2)).to_be(true)
  expect(names()).to_equal { "b" }
end)

test("a name that is not safe on every system is refused", function()
  local unsafe =
    { "", "..", "../up", "/etc/x", "a\\b", "c:d", "what?", "a\0b", ".hidden", "end ", "nul", "COM1.x" }
  for _, name in ipairs { ("x"):rep(61), table.unpack(unsafe) } do
    for _, call in ipairs { game.save, game.load, game.erase } do
      local done, why = call(name)
      expect(done).to_be(false)
      expect(why).to_contain "a slot's name"
    end
  end
  expect(game.saves()).to_equal {}
end)

test("names that some systems take for one are one, or are refused", function()
  game.save "caf\u{e9} 1.5"
  game.save "cafe\u{301} 1.5"
  expect(names()).to_equal { "caf\u{e9} 1.5" }
  expect(select(2, game.save "CAF\u{c9} 1.5")).to_contain "cannot tell"
end)

test("there may be a thousand slots", function()
  for slot = 1, 1000 do
    assert(game.save(slot))
  end
  expect(select(2, game.save "more")).to_contain "limit"
  expect(game.save(1000)).to_be(true)
end)

test("what cannot be stored is the author's error", function()
  expect(function()
    game.save("first", { momnet = true })
  end).to_fail_with 'did you mean "moment"'
  game.state.hero = spawn()
  expect(function()
    game.save "first"
  end).to_fail_with "game.state.hero is"
end)

test("the full screen can be asked for", function()
  expect(game.fullscreen).to_be(false)
  game.fullscreen = true
  expect(game.fullscreen).to_be(true)
end)
