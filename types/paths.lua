---@meta
-- Paths, timers and motions.

---A line or a curve, on which positions are measured by distance. `a .. b` joins `b` to the end of `a`.
---@class Path
---@field length number In pixels.
---@operator concat(Path|Point[]): Path
local Path = {}

---Functions that make paths.
path = {}

---Straight lines through the points.
---@param points Point[]
---@return Path
function path.line(points) end

---A smooth curve through the points.
---@param points Point[]
---@return Path
function path.curve(points) end

---Cubic Bézier curves: a start point, and then two control points and an end point for each curve.
---@param points Point[]
---@return Path
function path.bezier(points) end

---A circle around `{0, 0}`, clockwise from its rightmost point.
---@param radius number
---@return Path
function path.circle(radius) end

---An ellipse around `{0, 0}`, clockwise from its rightmost point.
---@param rx number
---@param ry number
---@return Path
function path.ellipse(rx, ry) end

---Part of a circle around `{0, 0}`, between two angles.
---@param radius number
---@param from number
---@param to number
---@return Path
function path.arc(radius, from, to) end

---The swing of a weight that hangs from `{0, 0}`. In a motion, the weight slows down at each side.
---@param length number
---@param swing number radians to each side
---@return Path
function path.pendulum(length, swing) end

---A path from the `d` attribute of an SVG path.
---@param d string
---@return Path
function path.svg(d) end

---Reads assets/paths/NAME.json, as the path editor (F8) saves it.
---@param name string
---@return Path
function path.load(name) end

---The point at a fraction of the path's length, from 0 to 1.
---@param progress number
---@return Vec
function Path:at(progress) end

---The point this many pixels along the path.
---@param distance number
---@return Vec
function Path:at_distance(distance) end

---The path's direction at a fraction of its length, as a unit vector.
---@param progress number
---@return Vec
function Path:direction_at(progress) end

---The point on the path that is nearest to the given point.
---@param point Point
---@return Vec point
---@return number progress
function Path:nearest(point) end

---A copy that returns to its start.
---@return Path
function Path:closed() end

---A copy that runs the other way.
---@return Path
function Path:reversed() end

---A copy moved by an offset.
---@param offset Point
---@return Path
function Path:shifted(offset) end

---A copy scaled around `{0, 0}`, by one factor or by one for each axis.
---@param factor number|Point
---@return Path
function Path:scaled(factor) end

---A copy turned clockwise around `{0, 0}`.
---@param radians number
---@return Path
function Path:rotated(radians) end

---@class OverOptions
---@field loop? Loop The default is `"repeat"`. `"pingpong"` goes there and back in one period.
---@field ease? Easing
---@field phase? number The fraction of a period to start at.

---A motion that goes along the path once in each period.
---@param period Timer|number
---@param options? OverOptions
---@return Motion
function Path:over(period, options) end

---A period that motions can share.
---@class Timer
---@field progress number How far the timer is through its period now, from 0 up to 1.
---@field period number In seconds.
---@field phase number The timer's progress at time 0.
local Timer = {}

---Makes a timer.
---@param period number seconds
---@param options? { phase: number? }
---@return Timer
function timer(period, options) end

---The timer's progress at a clock time.
---@param time number
---@return number
function Timer:progress_at(time) end

---An offset and an angle that depend on the clock alone. You can add, subtract and scale motions.
---@class Motion
---@operator add(Motion): Motion
---@operator sub(Motion): Motion
---@operator mul(number): Motion
---@operator unm: Motion
local Motion = {}

---A motion that turns clockwise, by `turns` (1) in each period.
---@param period Timer|number
---@param options? { turns: number?, phase: number? }
---@return Motion
function spin(period, options) end

---The motion's offset at a clock time.
---@param time number
---@return Vec
function Motion:at(time) end

---The motion's angle at a clock time.
---@param time number
---@return number
function Motion:angle_at(time) end

---The motion's velocity at a clock time.
---@param time number
---@return Vec
function Motion:velocity_at(time) end

---The motion's acceleration at a clock time.
---@param time number
---@return Vec
function Motion:acceleration_at(time) end

---The time that drives motions and parallax layers. Tasks and moves ignore it.
---@class Clock
---@field time number Seconds. Setting it makes every motion jump.
---@field scale number 1 is normal speed, 0 stops the clock, and -1 runs it backwards.
clock = {}
