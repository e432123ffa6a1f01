-- A coin that the hero can take.

---@param pos number[]
return function(pos)
  local coin = spawn { tags = { "coin" }, pos = pos, sprite = "props/coin.json" }
  coin:on("enter", function(_, other)
    if other.name == "hero" then
      sound "sounds/coin.wav"
      coin:remove()
      if #all "coin" == 0 then
        other:say("That's all of them!"):detach()
      end
    end
  end)
  return coin
end
