local function length()
  local began = game.time
  sound("beep.wav"):wait()
  return game.time - began
end

test("a sound's pitch and start change how long it lasts", function()
  local whole = length()
  for options, seconds in pairs {
    [{ pitch = 0.5 }] = 2 * whole,
    [{ from = whole / 2 }] = whole / 2,
    [{ from = 99 }] = 0,
  } do
    local began = game.time
    sound("beep.wav", options):wait()
    expect(game.time - began).to_be_near(seconds, 2 * game.dt)
  end
end)

test("a sound's volume can be set and tweened, also past its end", function()
  local beep = sound("beep.wav", { volume = 0.5 })
  expect(beep.volume).to_be(0.5)
  beep.volume = 1
  tween(beep, { volume = 0.2 }, { duration = 8 })
  wait(4)
  expect({ beep.running, beep.reason }).to_equal { false, "done" }
  expect(beep.volume).to_be_near(0.6, 1e-9)
end)

test("setting a field of an action says what is wrong", function()
  for field, message in pairs {
    volume = "only a sound's volume",
    running = "read only",
    note = 'no field "note"',
  } do
    expect(function()
      spawn({}):move_to({ 9, 9 })[field] = 1
    end).to_fail_with(message)
  end
  expect(function()
    sound("beep.wav").volume = "loud"
  end).to_fail_with "volume expects a number"
end)

test("the same music again changes nothing", function()
  local music = game.music("beep.wav", { volume = 0.5 })
  wait()
  expect(game.music("beep.wav", { loop = false })).to_be(music)
  expect({ music.name, music.time, music.volume }).to_equal { "beep.wav", game.dt, 0.5 }
end)

test("music goes on in a pause and at any speed, and starts afresh once it has been stopped", function()
  local music = game.music "beep.wav"
  game.paused, game.speed = true, 3
  wait()
  wait()
  expect(music.time).to_be(2 * game.dt)
  expect(game.music(nil, { fade = 0 })).to_be(nil)
  expect(game.music("beep.wav").time).to_be(0)
  music.volume = 0.25
  expect({ music.volume, game.music("beep.wav").volume }).to_equal { 0.25, 1 }
end)

test("music that does not loop ends", function()
  local music = game.music("beep.wav", { loop = false })
  wait(length() + 0.1)
  assert(game.music "beep.wav" ~= music)
end)
