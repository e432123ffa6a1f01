---@meta
-- Moves, the walk area and depth. An entity has one move at a time.

---@alias Loop "once"|"repeat"|"pingpong"
---@alias Heading "any"|"horizontal"|"vertical"|"diagonal"
---@alias Directions Heading|Heading[]|4|8

---@class MoveOptions
---@field speed? number In px/s, instead of the entity's own `speed`.
---@field duration? number Seconds for the whole move, instead of a speed.
---@field ease? Easing

---@class FollowOptions: MoveOptions
---@field loop? Loop The default is `"once"`.
---@field reverse? boolean Goes from the path's end to its start.
---@field from? "start"|"nearest" Where the entity joins the path.

---@class WalkOptions
---@field within? number How near the entity needs to get to its target, in pixels.
---@field speed? number In px/s, instead of the entity's own `speed`.

---@class PushOptions: MoveOptions
---@field face? boolean `false` leaves `facing` as it is.

---@class JumpOptions
---@field height? number Pixels from the higher end up to the top of the arc. The default is 40.
---@field duration? number Seconds. Without it, the time follows from the entity's `gravity`, or else from its `speed`.

---@class TravelOptions
---@field jump? number The body's highest jump speed, in px/s. The default is 0.
---@field within? number How near the entity needs to get to its target, in pixels.

---@class RouteOptions: WalkOptions
---@field avoid? boolean Keeps the entity's `radius` clear of other walkers that use `avoid`.

---@class WanderOptions
---@field directions? Directions The default is 4.
---@field every? Range Seconds between turns. The default is 1.
---@field speed? number In px/s, instead of the entity's own `speed`.

---@class AimOptions
---@field directions? Directions The default is `"any"`.
---@field every? Range Seconds until it aims again. By default, it aims in every tick.
---@field spread? Range Aims at a random spot this far from the target.
---@field speed? number In px/s, instead of the entity's own `speed`.

---@class ChaseOptions: AimOptions
---@field within? number Ends the move when the entity is this near to the target.

---@class FleeOptions: AimOptions
---@field beyond? number Ends the move when the entity is this far from the target.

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

---Walks in a leader's footsteps, and rests while it is `within` (32) pixels of the leader.
---@param leader Entity
---@param options? WalkOptions
---@return Action
function Entity:trail(leader, options) end

---Goes back through the entity's past positions. It needs `remember`.
---@param seconds? number the default is everything that the entity remembers
---@param options? { rate: number? } how many seconds to go back per second; the default is 1
---@return Action
function Entity:rewind(seconds, options) end

---Takes the shortest route round walls to a point or an entity.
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

---Heads for a target. It stops at walls, and does not look for a route round them.
---@param target Point
---@param options? ChaseOptions
---@return Action
function Entity:chase(target, options) end

---Heads away from a target.
---@param target Point
---@param options? FleeOptions
---@return Action
function Entity:flee(target, options) end

---Cancels the entity's move.
function Entity:stop() end

---Adds a polygon to the walk area. Once there is a walk area, everything outside it counts as a wall.
---@param outline Point[]|Path
---@param ... Point[]|Path holes in the polygon
function walk_area(outline, ...) end

---The shortest route between two points, round walls.
---@param from Point
---@param to Point
---@param options? { radius: number? } the distance to keep from walls
---@return Path path
---@return boolean arrives false if the path does not reach `to`, and ends as near as it can
function route(from, to, options) end

---Sets how entities with `depth = true` become smaller and slower according to their y.
---@param stops { y: number, scale: number }[]
function depth(stops) end
