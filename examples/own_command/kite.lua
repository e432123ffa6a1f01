-- Edit this while it plays. `glide` is written in Rust.

local kite =
  spawn { pos = { 100, 100 }, speed = 400, shape = { { 20, 0 }, { -20, 14 }, { -20, -14 } }, color = "gold" }
while true do
  kite:glide(200):wait()
  print(("glided to %.0f, %.0f"):format(kite.x, kite.y))
  kite:move_to({ 100, 100 }, { duration = 2, ease = "in_out_sine" }):wait()
end
