-- The evening landscape.

---@param speed number Pixels a second, for the nearest layer.
return function(speed)
  parallax {
    speed = speed,
    falloff = 0.8,
    layers = {
      { image = "sky/forest.png", y = 400, camera = 0.3 },
      { image = "sky/hills.png", y = 330, camera = 0.2 },
      { image = "sky/mountains.png", y = 230, camera = 0.1 },
      { image = "sky/clouds.png", y = 130, camera = 0.05 },
      { image = "sky/sky.png", y = 0, speed = 0, camera = 0 },
    },
  }
end
