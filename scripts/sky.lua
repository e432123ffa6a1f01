-- The evening landscape behind the menu and the flight.

---@param speed number Pixels a second, for the nearest layer.
return function(speed)
  spawn { pos = { 480, 270 }, sprite = "sky/sky.png", z = -200 }
  return parallax {
    speed = speed,
    falloff = 0.8,
    layers = {
      { image = "sky/pines.png", y = 380 },
      { image = "sky/forest.png", y = 360 },
      { image = "sky/hills.png", y = 320 },
      { image = "sky/mountains.png", y = 220 },
      { image = "sky/clouds.png", y = 110 },
    },
  }
end
