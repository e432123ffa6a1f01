-- Lights up under the mouse.

local colors = require "ui.colors"

return behavior {
  update = function(self)
    local offset = input.mouse - self.pos
    local pointed_at = math.abs(offset.x) < self.size.x / 2 and math.abs(offset.y) < self.size.y / 2
    self.color = pointed_at and colors.lit or colors.panel
  end,
}
