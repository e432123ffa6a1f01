-- Away over the hills.

local dialogue = require "retake.dialogue"
local sky = require "sky"
local style = require "ui.style"

game.erase "game"
sky(90)
fade("black", 0)
fade(nil, 1)

local balloon =
  spawn { pos = { -80, 400 }, sprite = "props/balloon.png", scale = 2, motion = path.ellipse(6, 14):over(5) }
balloon:move_to({ 480, 250 }, { duration = 4, ease = "out_sine" }):wait()
dialogue.caption("They were home by morning. The guards had soup.", { duration = false }):wait()

local words = spawn {
  hud = true,
  pos = { 480, 460 },
  text = dialogue.translate "The End",
  text_size = 60,
  color = style.cream,
  alpha = 0,
}
tween(words, { alpha = 1 }):wait()
wait(2)
race(event "key", event "click", 8)
fade("black", 1):wait()
game.go "main"
