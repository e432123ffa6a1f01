-- Walks from post to post, with a cone of sight that crates cut short.

local RAYS = 16

---@param self Entity
---@return Vec[]
local function outline_of_sight(self)
  local points = { vec(0, 0) }
  for ray = 0, RAYS do
    local reach = self.facing:rotated(self.sight.angle * (ray / RAYS - 0.5)) * self.sight.range
    local hit = raycast(self.pos, self.pos + reach)
    points[#points + 1] = hit and hit.point - self.pos or reach
  end
  return points
end

---@param self Entity
---@param place Vec
local function turn_to(self, place)
  local way = (place - self.pos):normalized()
  while way:dot(self.facing) < 0.995 do
    self.facing = self.facing:rotated(2.5 * game.dt)
    wait()
  end
end

return behavior {
  defaults = { speed = 55, sight = { range = 170, angle = 0.9 }, post = 1 },
  start = function(self)
    self.cone = spawn { parent = self, z = -1, color = "#ffd16650" }
  end,
  states = {
    patrol = function(self)
      local place = self.posts[self.post]
      if self:distance(place) > 1 then
        turn_to(self, place)
        self:move_to(place):wait()
        wait(0.8)
      end
      self.post = self.post % #self.posts + 1
    end,
  },
  update = function(self)
    self.cone.shape = outline_of_sight(self)
    if self:sees(find "hero", self.sight) then
      emit("seen", self)
    end
  end,
}
