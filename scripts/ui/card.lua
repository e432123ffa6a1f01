-- The two bars that explain a scene, and the way back to the menu.

local colors = require "ui.colors"

---@class Card
---@field title string
---@field shows string What the scene is an example of.
---@field keys string
---@field try string An edit to make while it runs.

---@param x number
---@param y number
---@param text string
---@param color string
local function label(x, y, text, color)
  return spawn {
    hud = true,
    z = 1,
    pos = { x, y },
    anchor = "top_left",
    text = text,
    text_size = 14,
    color = color,
  }
end

---@param card Card
return function(card)
  spawn { hud = true, pos = { 480, 23 }, size = { 960, 46 }, color = colors.panel }
  label(14, 2, card.title, colors.accent).text_size = 16
  label(14, 23, card.shows, colors.text)

  spawn { hud = true, pos = { 480, 517 }, size = { 960, 46 }, color = colors.panel }
  label(14, 497, "Keys", colors.accent)
  label(60, 497, card.keys, colors.text)
  label(14, 516, "Try", colors.accent)
  label(60, 516, card.try, colors.dim)

  local back = spawn {
    hud = true,
    z = 1,
    pos = { 900, 23 },
    shape = "rect",
    size = { 96, 26 },
    color = colors.lit,
    text = "Esc: menu",
    text_size = 14,
  }
  back:on("click", function()
    game.go "main"
  end)
  on("key", function()
    if input.pressed "menu" then
      game.go "main"
    end
  end)
end
