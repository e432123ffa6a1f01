-- What every room has: doors, the hero and the dog, things to use, a goal on the screen, and a save.

local dialogue = require "retake.dialogue"
local style = require "ui.style"
require "ui.pause"

local room = {}

room.legend = {
  ["#"] = { sprite = "tiles/wall.png", solid = true },
  ["="] = { sprite = "tiles/wall_face.png", solid = true },
  ["x"] = { sprite = "props/crate.png", solid = true },
  [","] = { sprite = "tiles/cobbles.png" },
  ["_"] = { sprite = "tiles/floor.png" },
}

---A door to another scene, which has one that leads back.
---@param pos Point Its foot.
---@param to string
---@param is_locked? boolean
function room.door(pos, to, is_locked)
  local door =
    spawn { name = "door to " .. to, tags = "usable", pos = pos, sprite = "props/door.json", anchor = "feet" }
  door.frame = 1
  function door.hint()
    return dialogue.translate "Enter: open"
  end
  door:on("use", function(_, hero)
    if is_locked then
      hero:say("Locked.", style.aside)
      return
    end
    door.frame = 2
    play(
      cutscene(function()
        fade("black", 0.3):wait()
        game.state.came_from = game.scene
        game.go(to)
      end, { bars = false }),
      hero
    )
  end)
end

---@return string
local function goal()
  if game.state.has_key then
    return dialogue.translate "Reach the balloon on the cliffs"
  end
  return game.state.has_errand and dialogue.translate "Find the key in the storehouse"
    or dialogue.translate "Talk to the pilot"
end

---Lets the player use what is within reach, and says so. With nothing there, it shows the goal.
local guide = behavior {
  update = function(self)
    local hero = find "hero"
    local thing = near(hero, 56, "usable")[1]
    self.text, self.color = thing and thing.hint() or goal(), thing and style.gold or style.cream
    if thing and input.pressed "act" then
      thing:emit("use", hero)
    end
  end,
}

---Brings in the hero and the dog, before the door that they came through, or else at `usual`.
---@param usual Point
---@param is_side_view? boolean
---@return Entity hero
function room.enter(usual, is_side_view)
  local door = find("door to " .. tostring(game.state.came_from))
  local pos = door and door.pos + vec(0, is_side_view and 0 or 26) or vec(usual)
  local hero = spawn {
    name = "hero",
    pos = pos,
    sprite = "actors/hero.json",
    anchor = "feet",
    behavior = require(is_side_view and "behaviors.climber" or "behaviors.walker"),
  }
  spawn {
    name = "dog",
    pos = pos + vec(34, 0),
    sprite = "actors/dog.json",
    anchor = "feet",
    behavior = require(is_side_view and "behaviors.leaping_dog" or "behaviors.dog"),
  }

  spawn({ hud = true, pos = { 480, 521 }, sprite = style.panel, size = { 400, 34 } }):set_border(8)
  spawn {
    hud = true,
    z = 1,
    pos = { 480, 521 },
    text = "",
    text_size = 16,
    color = style.cream,
    behavior = guide,
  }

  fade("black", 0)
  fade(nil, 0.4)
  game.save "game"
  return hero
end

---Puts the hero and the dog back at a place.
---@param pos Point
function room.respawn(pos)
  for offset, name in ipairs { "hero", "dog" } do
    local actor = find(name)
    actor.pos = vec(pos) + vec(30 * (offset - 1), 0)
    actor:emit "respawned"
  end
end

return room
