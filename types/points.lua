---@meta
-- Points and colours. Units are pixels, seconds and radians; y points down.

---A `vec`, `{10, 20}`, `{x = 10, y = 20}` or an entity.
---@alias Point Vec|Entity|number[]|{ x: number, y: number }

---A width and a height, or one number for both.
---@alias Size Vec|number[]|number

---A CSS colour such as `"tomato"` or `"#ff634780"`, or `{r, g, b, a}` from 0 to 1.
---@alias Color string|number[]|{ r: number, g: number, b: number, a: number? }

---A number, or `{min, max}` to draw one from each time.
---@alias Range number|number[]

---A point or a direction. It cannot be changed.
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

---Its distance from zero.
---@return number
function Vec:length() end

---The same direction with a length of 1. Zero stays zero.
---@return Vec
function Vec:normalized() end

---Its distance from a point.
---@param point Point
---@return number
function Vec:distance(point) end

---The dot product.
---@param point Point
---@return number
function Vec:dot(point) end

---Its angle, clockwise from +x.
---@return number
function Vec:angle() end

---Turned clockwise about zero.
---@param radians number
---@return Vec
function Vec:rotated(radians) end

---The point a share `t` of the way to another.
---@param point Point
---@param t number
---@return Vec
function Vec:lerp(point, t) end

---Its two numbers.
---@return number x
---@return number y
function Vec:unpack() end
