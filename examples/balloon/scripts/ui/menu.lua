-- Menus, and the look of every choice. Retake sees to the keys, the mouse and the pad.

local dialogue = require "retake.dialogue"
local style = require "ui.style"

---@alias MenuEntry [string, fun(): any] Its text, and what it does.

local ROW = 42

dialogue.draw {
  choice = function(choice)
    local labels, size = {}, vec(340, ROW * #choice.options + 28)
    local middle = game.size / 2 - vec(0, 24) -- clear of the box of a line
    spawn({ hud = true, pos = middle, sprite = style.panel, size = size }):set_border(8)
    for row, option in ipairs(choice.options) do
      local pos = middle + vec(0, ROW * (row - (#choice.options + 1) / 2))
      labels[option.position] = spawn {
        hud = true,
        z = 1,
        pos = pos,
        size = { size.x, ROW },
        text = option.text,
        text_size = 22,
      }
      choice:bind(option.position, labels[option.position])
    end
    while true do
      for position, label in pairs(labels) do
        label.color = position == choice.highlighted and style.gold or style.cream
      end
      wait()
    end
  end,
}

---Shows the entries that are not `false`, does the one that is picked, and returns what that returns.
---@param entries (MenuEntry|false)[]
---@return any
return function(entries)
  local texts = {}
  for position, entry in ipairs(entries) do
    texts[position] = entry and entry[1]
  end
  local picked = entries[choose(texts):wait()]
  return picked and picked[2]()
end
