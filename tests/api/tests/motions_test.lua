local trial = require "trial"

local pi = math.pi

local function line(length)
  return path.line { { 0, 0 }, { length, 0 } }
end

trial.at_each_rate("a 5-unit line over 6 seconds is at 2.5 after 3 s, and after 9 s", function()
  local e = spawn { pos = { 0, 7 }, motion = line(5):over(timer(6)) }
  wait(3)
  expect(e.world_pos).to_be_near({ 2.5, 7 }, 1e-9)
  wait(6)
  expect(e.world_pos).to_be_near({ 2.5, 7 }, 1e-9)
  expect(e.pos).to_be(vec(0, 7))
end)

test("a timer's progress is the fraction of time / period + phase", function()
  local beat = timer(4, { phase = 0.25 })
  expect({ beat.progress, beat:progress_at(9), beat:progress_at(-2) }).to_equal { 0.25, 0.5, 0.75 }
  wait(1)
  expect(beat.progress).to_be_near(0.5, 1e-12)
end)

test("over loops, eases and shifts its phase", function()
  local function places(options)
    local motion, xs = line(64):over(4, options), {}
    for i, time in ipairs { -1, 1, 2, 3, 5 } do
      xs[i] = motion:at(time).x
    end
    return xs
  end
  expect(places()).to_equal { 48, 16, 32, 48, 16 }
  expect(places { loop = "pingpong" }).to_equal { 32, 32, 64, 32, 32 }
  expect(places { loop = "once" }).to_equal { 0, 16, 32, 48, 64 }
  expect(places { ease = "in_quad" }).to_equal { 36, 4, 16, 36, 4 }
  expect(places { phase = 0.125 }).to_equal { 56, 24, 40, 56, 24 }
end)

test("a pendulum swings as a sine, first toward +x", function()
  local motion = path.pendulum(100, 0.8):over(2)
  for _ = 1, 20 do
    local time = trial.number(-5, 5)
    local angle = 0.8 * math.sin(pi * time)
    expect(motion:at(time)).to_be_near({ 100 * math.sin(angle), 100 * math.cos(angle) }, 1e-4)
  end
end)

test("spin turns, and motions add and scale", function()
  local motion = (line(10):over(4) + spin(2, { turns = -0.5 })) * 3
  expect(motion:at(1)).to_be_near({ 7.5, 0 }, 1e-9)
  expect(motion:angle_at(1)).to_be_near(-1.5 * pi, 1e-9)
  local e = spawn { angle = 0.5, motion = spin(timer(4)) }
  wait(1)
  expect(e.world_angle).to_be_near(0.5 + pi / 2, 1e-9)
  expect(e.angle).to_be(0.5)
end)

test("paths of different lengths on one timer are in step after 24 hours", function()
  local beat = timer(6)
  local short, long = spawn { motion = line(5):over(beat) }, spawn { motion = path.circle(900):over(beat) }
  clock.scale = 1440
  wait(60)
  clock.scale = 1
  wait(1.5)
  expect(clock.time).to_be_near(86401.5, 1e-9)
  expect(short.world_pos).to_be_near({ 1.25, 0 }, 1e-6)
  expect(long.world_pos).to_be_near({ 0, 900 }, 1e-6)
end)

test("setting the clock gives the same places as running to it", function()
  local e = spawn { motion = path.ellipse(90, 20):over(1.3) + path.pendulum(50, 1):over(0.7) }
  wait(2)
  local place = e.world_pos
  wait(1)
  clock.time = 2
  expect(e.world_pos).to_be_near(place, 1e-9)
end)

test("two entities with one motion, one with a second added, differ by that second", function()
  local shared, second = path.circle(40):over(3), line(200):over(2, { loop = "pingpong" })
  local a, b = spawn { motion = shared }, spawn { motion = shared + second }
  trial.ticks(200, function()
    expect(b.world_pos - a.world_pos).to_be_near({ 200 - math.abs(200 - game.time % 2 * 200), 0 }, 1e-9)
  end)
end)

trial.with_seeds(3, "velocity and acceleration agree with differences", function()
  local motion = path.curve(trial.points(5, -100, 100)):over(7, { ease = "in_out_sine", loop = "pingpong" })
    + path.ellipse(80, 30):over(3) * 0.5
    + path.pendulum(60, 1):over(2)
  for _ = 1, 30 do
    local time, h = trial.number(-20, 20), 1e-5
    local velocity, acceleration = motion:velocity_at(time), motion:acceleration_at(time)
    expect(velocity).to_be_near((motion:at(time + h) - motion:at(time - h)) / (2 * h), 0.02)
    local change = (motion:velocity_at(time + h) - motion:velocity_at(time - h)) / (2 * h)
    expect(acceleration).to_be_near(change, 0.01 * (1 + change:length()))
  end
end)

test("velocity shows no spike when an open path repeats, or the clock is set", function()
  local e = spawn { motion = line(50):over(0.5) }
  after(0.7, function()
    clock.time = 123.4
  end)
  trial.ticks(120, function()
    expect(e.velocity).to_be_near({ 100, 0 }, 1e-6)
  end)
end)

test("the clock slows, stops and reverses motions, while tasks and moves go on", function()
  local carried, walker = spawn { motion = line(1000):over(10) }, spawn {}
  walker:move_to { 900, 0 }
  for _, leg in ipairs { { scale = 0.5, x = 50 }, { scale = 0, x = 50 }, { scale = -1, x = 950 } } do
    clock.scale = leg.scale
    wait(1)
    expect(carried.world_pos.x).to_be_near(leg.x, 1e-9)
    expect(carried.velocity.x).to_be_near(100 * leg.scale, 1e-6)
  end
  expect(walker.x).to_be_near(300, 1e-9)
  expect({ game.time, clock.time }).to_equal { 3, -0.5 }
end)
