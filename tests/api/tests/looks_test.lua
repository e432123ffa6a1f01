local function frames(e, count)
  local shown = {}
  for place = 1, count do
    shown[place] = e.frame
    wait(0.1)
  end
  return shown
end

test("animate takes the side that it faces, or the nearest that there is", function()
  local e = spawn { sprite = "fighter.json" }
  for facing, frame in pairs { right = 2, left = 2, up = 4, down = 2 } do
    e.facing = facing
    e:animate "attack"
    expect(e.frame).to_be(frame)
  end
  expect(function()
    e:animate "atack"
  end).to_fail_with "attack_"
end)

test("a held animation repeats though it is asked for in each tick", function()
  local held, played = spawn { sprite = "hero.json" }, spawn { sprite = "hero.json" }
  held:hold_animation "forward"
  played:animate("forward", { loop = "repeat" })
  for _ = 1, 100 do
    wait()
    held:hold_animation "forward"
    expect(held.frame).to_be(played.frame)
  end
  expect(held:hold_animation(nil).frame).to_be(1)
end)

test("a held animation turns with the entity, and comes back after one that is played", function()
  local e = spawn { sprite = "fighter.json" }
  e:hold_animation "run"
  expect(frames(e, 2)).to_equal { 1, 1 }
  e.facing = "left"
  assert(e.frame >= 5)
  local attack = e:animate "attack"
  e:hold_animation "run"
  expect(e.frame).to_be(2)
  attack:wait()
  assert(e.frame >= 5)
end)

test("a flash lasts its seconds, and ends with the next one or with its entity", function()
  local e = spawn { color = "red" }
  e:start_flash("white"):wait()
  expect({ game.tick, e.color }).to_equal { 6, "red" }
  local first, second = e:start_flash("white", 1), e:start_flash("blue", 1)
  e:remove()
  expect({ first.reason, second.reason }).to_equal { "interrupted", "removed" }
end)

test("an entity's own field hides a method of the same name", function()
  expect(spawn({ measure_text = 5 }).measure_text).to_be(5)
  expect({ spawn({}).flash, spawn({}).border }).to_equal {}
end)

test("a label's size grows with its letters, its lines and its text_size", function()
  local label = spawn { text = "mill" }
  local one = label:measure_text()
  assert(label:measure_text("mmmm").x > 2 * label:measure_text("llll").x)
  expect(label:measure_text "millmill\nmill\n").to_be_near({ 2 * one.x, 3 * one.y }, 1e-9)
  label.text_size = 40
  expect(label:measure_text()).to_be_near(one * 2, 1e-9)
  expect(spawn({}):measure_text()).to_be(vec(0, 0))
end)

test("a label with a size is measured as it wraps", function()
  local word = spawn({ text = "mill" }):measure_text()
  local label = spawn { text = "mill mill mill", size = { 1.5 * word.x, 10 } }
  expect(label:measure_text()).to_be_near({ word.x, 3 * word.y }, 1e-9)
  assert(label:measure_text(("mill"):rep(9)).x <= label.size.x)
end)
