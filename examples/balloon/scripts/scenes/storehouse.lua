-- Three guards, and the key behind them.

local room = require "room"
local style = require "ui.style"

game.music "music/tiptoe.ogg"
local floor = tiles {
  z = -2,
  legend = room.legend,
  rows = {
    "##############################",
    "#========#==========#========#",
    "#========#==========#========#",
    "#________#__________#________#",
    "#________#__________#________#",
    "#________#___xxxx___#________#",
    "#xxxx____#___xxxx___#__xx____#",
    "#________=__________#__xx____#",
    "#___________________=________#",
    "#________#___________________#",
    "#___xx___#__xx______#________#",
    "#___xx___#__xx___xx_#___xxx__#",
    "#________#_______xx_#________#",
    "#________#__________#________#",
    "#x_______#__________#_______x#",
    "#xx______#x________x#______xx#",
    "##############################",
  },
}

room.door({ 112, 98 }, "market")
for _, x in ipairs { 220, 400, 560, 720, 880 } do
  spawn { pos = { x, 60 }, sprite = "props/torch.json" }
end

if not game.state.has_key then
  local key = spawn {
    name = "key",
    pos = floor:cell(28, 5),
    sprite = "props/key.png",
    motion = path.ellipse(1, 4):over(2),
  }
  key:on("enter", function(_, other)
    if other.name == "hero" then
      game.state.has_key = true
      sound "sounds/coin.wav"
      other:say("Got it. Now back the way we came.", style.aside):detach()
      key:remove()
    end
  end)
end

local hero = room.enter(floor:cell(4, 4))

for _, cells in ipairs {
  { { 3, 9 }, { 8, 9 }, { 8, 14 }, { 3, 14 } },
  { { 12, 4 }, { 19, 4 }, { 19, 9 }, { 12, 9 } },
  { { 28, 14 }, { 23, 14 }, { 23, 10 }, { 28, 10 } },
} do
  local posts = {}
  for number, cell in ipairs(cells) do
    posts[number] = floor:cell(cell[1], cell[2]) + vec(0, 8)
  end
  spawn {
    tags = "guard",
    pos = posts[1],
    posts = posts,
    sprite = "actors/guard.json",
    anchor = "feet",
    behavior = require "behaviors.guard",
  }
end

while true do
  play(require "cutscenes.caught", hero, event("seen"):wait(), find "dog"):wait()
end
