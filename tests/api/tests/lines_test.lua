local dialogue = require "retake.dialogue"

local function tap(key)
  simulate.press(key)
  simulate.release(key)
  wait()
end

local function drawn(text, options)
  local latest
  dialogue.draw {
    line = function(line)
      latest = line
    end,
  }
  spawn({}):say(text, options)
  return latest
end

test("markup becomes spans, and other brackets and values stay text", function()
  local line = drawn("[Leave] [b]now[/b], \\[i] {who}", { values = { who = "[wave]" } })
  expect(line.text).to_be "[Leave] now, [i] [wave]"
  expect(#line.spans).to_be(3)
  expect(line.spans[2]).to_equal { text = "now", from = 9, to = 11, bold = true }
end)

test("a pause and a speed change when letters appear", function()
  dialogue.style { letters = 2 }
  local line = drawn "a[pause=1]b[speed=2]cd[/speed]"
  wait(1.75)
  expect(line.shown).to_be "a"
  wait(0.25)
  expect(line.shown).to_be "ab"
  wait(0.5)
  expect(line.shown).to_be "abcd"
end)

test("a line lasts as long as its voice in the player's language", function()
  local guard = spawn {}
  guard:say("No", { id = "halt" }):wait()
  expect(game.time).to_be_near(3)
  game.language = "fr"
  guard:say("No", { id = "halt" }):wait()
  expect(game.time).to_be_near(7)
  guard:say("No", { voice = "voice/halt.wav", duration = 1 }):wait()
  expect(game.time).to_be_near(10)
end)

test("a skip does not wait for a voice", function()
  local scene = play(function()
    spawn({}):say("No", { id = "halt" }):wait()
  end)
  scene:skip()
  scene:wait()
  expect(scene.reason).to_be "done"
end)

test("a press turns each page of a long line before it ends the line", function()
  local line = dialogue.caption(("Quite a few words. "):rep(100), { duration = false })
  local presses = 0
  while line.running do
    tap "space"
    presses = presses + 1
  end
  expect(presses > 2 and presses < 20).to_be(true)
end)

test("an option is offered once, and number keys count what is shown", function()
  local function pick_first()
    local choice = choose { { "News?", once = true }, false, { "Bye", once = true, id = "bye" } }
    tap "1"
    return choice:wait()
  end
  expect(pick_first()).to_be(1)
  game.language = "fr"
  expect(pick_first()).to_be(3)
  expect(pick_first()).to_be(nil)
  game.state = {}
  expect(pick_first()).to_be(1)
end)

test("the keys reach every option of a long choice", function()
  local options = {}
  for number = 1, 100 do
    options[number] = "Option " .. number
  end
  local choice = choose(options)
  for _ = 1, 57 do
    tap "down"
  end
  tap "enter"
  expect(choice:wait()).to_be(57)
end)

test("a count picks the plural form, and a context picks the entry", function()
  local function keys(count)
    return dialogue.translate("{count} key", {}, { plural = "{count} keys", count = count })
  end
  expect({ keys(0), keys(1), keys(2) }).to_equal { "0 keys", "1 key", "2 keys" }
  game.language = "fr"
  expect({ keys(0), keys(1), keys(2) }).to_equal { "0 clé", "1 clé", "2 clés" }
  expect(drawn("Open", { context = "a verb" }).text).to_be "Ouvrir"
  expect(dialogue.translate "Open").to_be "Open"
end)

test("text is measured with kerning", function()
  local label = spawn { text = "AV", text_size = 100 }
  expect(label:measure_text().x < label:measure_text("A").x + label:measure_text("V").x).to_be(true)
end)
