-- Guards that look for the hero in every tick, and a cutscene that is playing after ten minutes.

local hero = require("crowd").spawn(require "guard")

wait(590)
play(require "cutscenes.talk", hero)
