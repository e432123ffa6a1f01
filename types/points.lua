---@meta
-- Points and colours. Units are pixels, seconds and radians; y points down.

---A `vec`, `{10, 20}`, `{x = 10, y = 20}` or an entity.
---@alias Point Vec|Entity|number[]|{ x: number, y: number }

---A width and a height, or one number for both.
---@alias Size Vec|number[]|number

---A CSS colour such as `"tomato"` or `"#ff634780"`, or `{r, g, b, a}` from 0 to 1.
---@alias Color string|number[]|{ r: number, g: number, b: number, a: number? }

---A number, or `{min, max}` for a new random number between the two each time.
---@alias Range number|number[]

---A point or a direction. A vec is immutable.
---@class Vec
---@field x number
---@field y number
---@operator add(Point): Vec
---@operator sub(Point): Vec
---@operator mul(number|Point): Vec
---@operator div(number|Point): Vec
---@operator unm: Vec
local Vec = {}

---Makes a vec from two numbers, or from any point.
---@param x number
---@param y number
---@return Vec
---@overload fun(point?: Point): Vec
function vec(x, y) end

---The vector's length.
---@return number
function Vec:length() end

---The same direction with a length of 1. A zero vector stays zero.
---@return Vec
function Vec:normalized() end

---The distance to a point.
---@param point Point
---@return number
function Vec:distance(point) end

---The dot product.
---@param point Point
---@return number
function Vec:dot(point) end

---The vector's angle, clockwise from +x.
---@return number
function Vec:angle() end

---A copy turned clockwise around `{0, 0}`.
---@param radians number
---@return Vec
function Vec:rotated(radians) end

---The point that is the fraction `t` of the way to another point.
---@param point Point
---@param t number
---@return Vec
function Vec:lerp(point, t) end

---Returns `x` and `y`.
---@return number x
---@return number y
function Vec:unpack() end
