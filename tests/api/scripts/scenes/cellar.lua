-- A scene that leads back to the first when the player presses Enter.
spawn { name = "barrel" }
on("key", function(key)
  if key == "enter" then
    game.state.visits = (game.state.visits or 0) + 1
    game.go "main"
    game.state.went_on = true
  end
end)
