---@meta
-- Older names that libraries written for LÖVE expect.

---The same as `table.unpack`.
unpack = table.unpack

---`x` to the power of `y`.
---@type fun(x: number, y: number): number
math.pow = nil

---The same as `math.atan`.
---@type fun(y: number, x: number): number
math.atan2 = nil
