-- `retake test` runs these. Each starts the scene afresh, and waiting takes no real time.

test("the hero walks to a click", { scene = "main" }, function()
  simulate.click { 240, 300 }
  wait(1)
  expect(find("hero").pos).to_be_near({ 240, 300 }, 0.01)
end)

test("the guard hunts a hero in sight", { scene = "main" }, function()
  find("hero").pos = { 540, 300 }
  wait(0.1)
  expect(find("guard").state).to_be("hunt")
end)

test("the hero takes the coin", { scene = "main" }, function()
  find("hero"):walk_to({ 840, 300 }):wait()
  expect(find "coin").to_be(nil)
end)
