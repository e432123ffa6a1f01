---@meta
-- Moves, and the space that they go through. An entity has one move at a time.

---@alias Loop "once"|"repeat"|"pingpong"
---@alias Heading "any"|"horizontal"|"vertical"|"diagonal"
---@alias Directions Heading|Heading[]|4|8

---@class MoveOptions
---@field speed? number Pixels a second, in place of the entity's own.
---@field duration? number Seconds for the whole move, in place of a speed.
---@field ease? Easing

---@class FollowOptions: MoveOptions
---@field loop? Loop The default is `"once"`.
---@field reverse? boolean From the end to the start.
---@field from? "start"|"nearest" Where it joins the path.

---@class WalkOptions
---@field within? number How near is near enough.
---@field speed? number Pixels a second, in place of the entity's own.

---@class PushOptions: MoveOptions
---@field face? boolean `false` leaves `facing` as it is.

---@class JumpOptions
---@field height? number Pixels from the higher end up to the top of the arc. The default is 40.
---@field duration? number Seconds. Without it, a body's `gravity` sets the time, or else `speed` does.

---@class TravelOptions
---@field jump? number The most pixels a second that it may jump at. The default is 0.
---@field within? number How near is near enough.

---@class RouteOptions: WalkOptions
---@field avoid? boolean Steers to keep its `radius` clear of the others that avoid.

---@class WanderOptions
---@field directions? Directions The default is 4.
---@field every? Range Seconds between turns. The default is 1.
---@field speed? number Pixels a second, in place of the entity's own.

---@class AimOptions
---@field directions? Directions The default is `"any"`.
---@field every? Range Seconds between aims. The default is each tick.
---@field spread? Range Aims at a random spot this far from the target.
---@field speed? number Pixels a second, in place of the entity's own.

---@class ChaseOptions: AimOptions
---@field within? number Ends when it is this near.

---@class FleeOptions: AimOptions
---@field beyond? number Ends when it is this far.

---@class Entity
local Entity = {}

---Goes straight to a point, through any wall.
---@param point Point
---@param options? MoveOptions
---@return Action
function Entity:move_to(point, options) end

---Goes straight by an offset, through any wall.
---@param offset Point
---@param options? MoveOptions
---@return Action
function Entity:move_by(offset, options) end

---Goes to a path or a list of waypoints, and then along it, through any wall.
---@param route Path|Point[]
---@param options? FollowOptions
---@return Action
function Entity:follow(route, options) end

---Walks in a leader's footsteps, and rests while `within` (32) of it.
---@param leader Entity
---@param options? WalkOptions
---@return Action
function Entity:trail(leader, options) end

---Goes back through its own past. It needs `remember`.
---@param seconds? number the default is all that it remembers
---@param options? { rate: number? } seconds of the past for each second; the default is 1
---@return Action
function Entity:rewind(seconds, options) end

---Takes the shortest way round walls to a point or an entity.
---@param target Point
---@param options? RouteOptions
---@return Action
function Entity:walk_to(target, options) end

---Runs, jumps and drops to stand at a point or an entity. It needs `gravity`.
---@param target Point
---@param options? TravelOptions
---@return Action
function Entity:travel_to(target, options) end

---Goes along an arc to a point, through any wall.
---@param point Point
---@param options? JumpOptions
---@return Action
function Entity:jump_to(point, options) end

---Goes straight by an offset, and ends `"blocked"` if it meets a wall.
---@param offset Point
---@param options? PushOptions
---@return Action
function Entity:push(offset, options) end

---Roams at random until it is stopped, and turns at walls.
---@param options? WanderOptions
---@return Action
function Entity:wander(options) end

---Heads for a target. It stops at walls, and does not look for a way round.
---@param target Point
---@param options? ChaseOptions
---@return Action
function Entity:chase(target, options) end

---Heads away from a target.
---@param target Point
---@param options? FleeOptions
---@return Action
function Entity:flee(target, options) end

---Cancels its move.
function Entity:stop() end

---Adds a polygon to walk in. Once there is one, the rest of the world is wall.
---@param outline Point[]|Path
---@param ... Point[]|Path holes in it
function walk_area(outline, ...) end

---The shortest way between two points.
---@param from Point
---@param to Point
---@param options? { radius: number? } the room to keep from walls
---@return Path path
---@return boolean arrives false if it only gets as near as it can
function route(from, to, options) end

---Sets how entities with `depth = true` shrink and slow with their y.
---@param stops { y: number, scale: number }[]
function depth(stops) end
