---@meta
-- Waiting, tasks and tweens.

---@alias Reason
---| "done" # it finished
---| "blocked" # a wall or a solid entity stopped it
---| "unreachable" # tiles or the walk area rule its target out
---| "interrupted" # another took its place
---| "removed" # an entity that it needs is gone
---| "cancelled" # it, or its owner, was cancelled

---An action, a number of seconds, or a condition that is asked once a tick.
---@alias Waitable Action|number|fun(): any

---The handle of something that takes time. It runs whether or not you keep it.
---@class Action
---@field running boolean True until it ends.
---@field reason? Reason Why it ended.
---@field volume? number A sound's. It can be set and tweened.
local Action = {}

---Suspends the caller until it ends.
---@return any result its result, `true` if it has none, or `false` if it did not finish
---@return Reason|string|nil reason why it did not finish
function Action:wait() end

---Ends it, with all that it owns.
function Action:cancel() end

---Holds it where it is.
---@return Action
function Action:pause() end

---Lets it go on after `pause`.
---@return Action
function Action:resume() end

---Hands it to the scene, so that it outlives the task that started it.
---@return Action
function Action:detach() end

---Hurries a cutscene to its end or its next choice. Only for what `play` returned.
---@return Action
function Action:skip() end

---Waits for all of its arguments, or with none, for one tick.
---@param ... Waitable
---@return any result with one argument, its result; with several, `true`; or `false`
---@return Reason|string|nil reason why the first that failed did
function wait(...) end

---Waits for the first of its arguments to end, and cancels the rest.
---@param ... Waitable
---@return integer position which one ended
---@return any result
function race(...) end

---Starts a function beside the caller. The action's result is what the function returns.
---@param fn function
---@param ... any its arguments
---@return Action
function task(fn, ...) end

---Calls a function as a task, once, later.
---@param seconds number
---@param fn function
---@return Action
function after(seconds, fn) end

---Calls a function as a task each time that so many seconds have passed, until cancelled.
---@param seconds number
---@param fn function
---@return Action
function every(seconds, fn) end

---@class TweenOptions
---@field duration? number Seconds. The default is 1.
---@field ease? Easing The default is `"linear"`.

---Moves numbers, points and colours to new values. It takes those fields over from any earlier tween.
---@param target Entity|Action|Music|table
---@param values table<any, any>
---@param options? TweenOptions
---@return Action
function tween(target, values, options) end
