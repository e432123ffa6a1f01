-- Prints what could differ between 32 and 64 bits, or between C libraries.

for step = 1, 300 do
  local x = step / 37
  print(
    x ^ 1.7,
    math.exp(x / 9),
    math.log(x),
    math.sin(x),
    math.atan(x, 3),
    x % 0.7,
    ("%a %g"):format(x, x * 1e300)
  )
end

for _, far in ipairs { 4, 5, 1 << 31, 1 << 32, (1 << 32) + 2, math.maxinteger, -(1 << 32), math.mininteger } do
  print(
    ("abc"):sub(far),
    ("abc"):sub(1, far),
    ("abc"):byte(far),
    ("abc"):find("", far),
    ("abc"):match(".", far)
  )
  print(("abc"):gmatch(".", far)(), pcall(string.unpack, "B", "abc", far))
  print(
    pcall(utf8.offset, "abc", 1, far),
    pcall(string.rep, "", far),
    select("#", table.unpack({}, far, far))
  )
end

print(("lLT"):packsize(), ("!bXl"):packsize(), ("!bXi16"):packsize(), #("s s2"):pack("a", "b"))
print(("l"):unpack(("l"):pack(1 << 40)))

local zero = 0.0
print(zero / zero, -(zero / zero), ("%f"):format(zero / zero), math.sqrt(-1), math.huge - math.huge)
print(("d"):pack(zero / zero):byte(1, -1))

local kept = {}
for index = 1, 1000 do
  kept[{}] = { index, ("x"):rep(index), vec(index, 0), spawn {} }
end
print(collectgarbage "count", next(kept) ~= nil)

local function recurse(depth)
  return select(2, pcall(recurse, depth + 1))
end
print(recurse(1))
