local dialogue = require "retake.dialogue"
local trial = require "trial"

local function tap(key)
  simulate.press(key)
  simulate.release(key)
  wait()
end

-- Draws nothing, and returns a table that has the latest line and choice.
local function spy()
  local latest = {}
  dialogue.draw {
    line = function(line)
      latest.line = line
    end,
    choice = function(choice)
      latest.choice = choice
    end,
  }
  return latest
end

test("a line with no duration waits for the player, also outside a cutscene", function()
  local line = spawn({}):say("Well?", { duration = false })
  wait(100)
  expect(line.running).to_be(true)
  tap "space"
  expect(line.reason).to_be "done"
end)

test("a style changes no timing unless it has letters appear slowly", function()
  dialogue.style { look = "box", text_size = 30, color = "red", background = "dot.png", border = 1 }
  spawn({}):say("0123456789", { name = "Someone", portrait = "hero.json" }):wait()
  expect(game.tick).to_be(96)
  dialogue.caption("0123456789", { style = { letters = 5 } }):wait()
  expect(game.tick).to_be(96 + 180)
end)

trial.at_each_rate("letters appear a grapheme at a time", function()
  local latest = spy()
  dialogue.style { letters = 2 }
  local graphemes = { "e\u{301}", "\u{1F469}\u{200D}\u{1F680}", "\u{1F1EB}\u{1F1F7}", "!" }
  spawn({}):say(table.concat(graphemes))
  expect(latest.line.shown).to_be ""
  for count = 1, 4 do
    wait(0.5)
    expect(latest.line.shown).to_be(table.concat(graphemes, "", 1, count))
  end
end)

test("the first press shows the rest of a line, and the second ends it", function()
  local latest = spy()
  local line = spawn({}):say("Slowly.", { duration = false, style = { letters = 1 } })
  wait(1)
  tap "enter"
  expect({ latest.line.shown, line.running }).to_equal { "Slowly.", true }
  tap "enter"
  expect(line.running).to_be(false)
end)

test("a style is changed part by part, and a line's own leaves the scene's alone", function()
  local latest = spy()
  local function shown_after_a_second(style)
    dialogue.caption("abcdef", { style = style })
    wait(1)
    return latest.line.shown
  end
  dialogue.style { letters = 2 }
  dialogue.style { look = "box" }
  expect(shown_after_a_second { letters = 4 }).to_be "abcd"
  expect(shown_after_a_second { letters = false }).to_be "abcdef"
  expect(shown_after_a_second()).to_be "ab"
  dialogue.style {}
  expect(shown_after_a_second()).to_be "abcdef"
end)

test("a caption takes the place of the last one, and of nobody's line", function()
  local line, first = spawn({}):say "Mine.", dialogue.caption "One."
  dialogue.caption "Two."
  expect({ line.running, first.reason }).to_equal { true, "interrupted" }
end)

trial.at_each_rate("a choice whose time runs out gives its default", function()
  expect(choose({ "a", "b" }, { duration = 1.5, default = 2 }):wait()).to_be(2)
  expect(game.time).to_be_near(1.5, 1e-9)
  expect(choose({ "a" }, { duration = 0 }):wait()).to_be(nil)
  local answered, cancelled =
    choose({ "a", "b" }, { duration = 9, default = 2 }), choose({ "c" }, { duration = 9, default = 1 })
  cancelled:cancel()
  tap "1"
  expect({ answered:wait(), cancelled:wait() }).to_equal { 1, false, "cancelled" }
end)

test("a long option gets a higher box, and those after it stay where they were", function()
  for y, position in pairs { [515] = 3, [480] = 2, [380] = 2, [345] = 1 } do
    local choice = choose { "Yes.", ("I came all this way from the coast. "):rep(4), "No." }
    simulate.click { 400, y }
    expect(choice:wait()).to_be(position)
  end
end)

test("what a line's task starts and spawns ends with the line, however that ends", function()
  local beats, hero = 0, spawn {}
  dialogue.draw {
    line = function(line)
      expect({ line.who, line.text, line.options.mood }).to_equal { hero, "Hello.", "glad" }
      spawn { hud = true, tags = "box" }
      task(function()
        wait()
        spawn { tags = "box" }
      end)
      every(0.1, function()
        beats = beats + 1
      end)
    end,
  }
  for _, finish in ipairs {
    wait,
    function(line)
      line:cancel()
    end,
    function()
      hero:remove()
    end,
  } do
    local line = hero:say("Hello.", { duration = 1, mood = "glad" })
    wait(0.25)
    expect(#all "box").to_be(2)
    finish(line)
    local so_far = beats
    expect(#all "box").to_be(0)
    wait(1)
    expect(beats).to_be(so_far)
  end
end)

test("a line's task is held with its cutscene, and its box is gone before the next line's is made", function()
  local ticks, boxes = 0, {}
  dialogue.draw {
    line = function()
      spawn { tags = "box" }
      table.insert(boxes, #all "box")
      while true do
        wait()
        ticks = ticks + 1
      end
    end,
  }
  local playing = play(function()
    dialogue.caption("One."):wait()
    dialogue.caption "Two."
    dialogue.caption("Three."):wait()
  end)
  wait(0.5)
  playing:pause()
  local so_far = ticks
  wait(0.5)
  expect(ticks).to_be(so_far)
  playing:resume():wait()
  expect(boxes).to_equal { 1, 1, 1 }
end)

test(
  "a choice that the game draws is picked by its keys and its bound entities, and not by the usual boxes",
  function()
    local latest, buttons = nil, {}
    camera.pos = { 5000, 0 }
    dialogue.draw {
      choice = function(choice)
        latest = choice
        for place, option in ipairs(choice.options) do
          buttons[place] = spawn { hud = place == 1, pos = { place == 1 and 40 or 5000, 40 } }
          choice:bind(option.position, buttons[place])
        end
      end,
    }
    local function ask()
      return play(function()
        return choose({ "a", false, "c" }):wait()
      end)
    end
    local asked = ask()
    expect(latest.options).to_equal {
      { text = "a", position = 1, number = 1, spans = { { text = "a", from = 1, to = 1 } } },
      { text = "c", position = 3, number = 2, spans = { { text = "c", from = 1, to = 1 } } },
    }
    simulate.click { 5000, 215 }
    tap "enter"
    expect({ asked.running, latest.highlighted }).to_equal { true }
    tap "down"
    tap "down"
    expect(latest.highlighted).to_be(3)
    tap "enter"
    expect({ asked:wait(), buttons[1].alive }).to_equal { 3, false }
    for place, position in ipairs { 1, 3 } do
      asked = ask()
      simulate.click(buttons[place])
      expect(asked:wait()).to_be(position)
    end
    ask()
    expect(function()
      latest:bind(2, buttons[1])
    end).to_fail_with "an option that is offered"
  end
)

test("a language translates what its file has, and leaves the rest", function()
  game.language = "fr"
  local expected =
    { Yes = "Oui", No = "No", Maybe = "Maybe", Open = "Open", Gone = "Gone", [""] = "", other = "other" }
  expected['Two "lines"\nof it'] = "Deux « lignes »\nen tout"
  for text, translation in pairs(expected) do
    expect(dialogue.translate(text)).to_be(translation)
  end
  game.language = nil
  expect(dialogue.translate "Yes").to_be "Yes"
end)

test("values fill a translation, and stay text", function()
  game.language = "fr"
  local text = "{who} has {count} keys"
  expect(dialogue.translate(text, { who = "{count} %1", count = 3, other = {} })).to_be "3 clés sont à {count} %1"
  expect(dialogue.translate("{{a} {b} {", { a = 0.5 })).to_be "{0.5 {b} {"
end)

test("a line and a choice follow a change of language while they are shown", function()
  local latest = spy()
  spawn({}):say "Halt!"
  choose { "Yes", "No" }
  local first = latest.choice.options[1]
  game.language = "fr"
  expect({ latest.line.text, latest.line.shown, first.text }).to_equal {
    "Arrêtez-vous là !",
    "Arrêtez-vous là !",
    "Oui",
  }
end)

test("a translated line stays for as long as its translation takes to read", function()
  game.language = "fr"
  spawn({}):say("Halt!"):wait()
  expect(game.time).to_be_near(1 + 0.06 * 17, game.dt)
end)

test("what is wrong with a style or a language is said", function()
  local slips = {
    ['did you mean "letters"'] = { letter = 3 },
    ['did you mean "box"'] = { look = "boxes" },
    ['no asset "frame.png"'] = { background = "frame.png" },
    ['did you mean "#ff0000"'] = { color = "ff0000" },
    ["a table with no blue"] = { color = { 1, 0 } },
    ["not a font"] = { font = { "dot.png" } },
  }
  for message, style in pairs(slips) do
    expect(function()
      dialogue.style(style)
    end).to_fail_with(message)
  end
  for name, message in pairs {
    xx = "languages/xx.po:4: cannot read",
    ["../../../fr"] = "outside the game's folder",
  } do
    expect(function()
      game.language = name
    end).to_fail_with(message)
  end
end)

for way, skip in pairs {
  Escape = function()
    simulate.press "escape"
  end,
  skip = function(playing)
    playing:skip()
  end,
} do
  test(way .. " ends the lines that wait for the player, up to a choice, and no later one", function()
    local hero = spawn {}
    local playing = play(function()
      for _ = 1, 3 do
        hero:say("Well?", { duration = false, style = { letters = 1 } }):wait()
      end
      hero:move_to({ 100, 0 }):wait()
      choose({ "On" }):wait()
      hero:say("And?", { duration = false }):wait()
    end)
    skip(playing)
    wait(1.1)
    expect(hero.x).to_be(100)
    tap "1"
    wait(5)
    expect(playing.running).to_be(true)
  end)
end

test("the player cannot skip a cutscene that is not skippable", function()
  local playing = play(cutscene(function()
    dialogue.caption("Read me.", { duration = false }):wait()
  end, { skippable = false }))
  tap "escape"
  wait(1)
  expect(playing.running).to_be(true)
end)

test("only a cutscene's own keys reach the game", function()
  local heard = {}
  on("key", function(key)
    table.insert(heard, key)
  end)
  local playing = play(cutscene(function()
    dialogue.caption("Read me.", { duration = false }):wait()
  end, { keys = { "p", "escape" } }))
  for _, key in ipairs { "p", "q", "escape" } do
    simulate.press(key)
  end
  wait()
  expect({ heard, input.pressed "p", input.down "q", playing.running }).to_equal {
    { "p", "escape" },
    true,
    false,
    true,
  }
end)

test("3,000 speak at once, each with a box of its own", function()
  dialogue.draw {
    line = function(line)
      spawn { parent = line.who, text = line.text, tags = "box" }
    end,
  }
  for number = 1, 3000 do
    spawn({}):say(number, { duration = number / 3000 })
  end
  wait(0.5)
  expect(#all "box").to_be(1500)
end)
