---@meta
-- Waiting, tasks and tweens.

---@alias Reason
---| "done" # it finished
---| "blocked" # a wall or a solid entity stopped the move
---| "unreachable" # there is no route to the target
---| "interrupted" # another action replaced it
---| "removed" # an entity that it needs was removed
---| "cancelled" # it, or its owner, was cancelled

---An action, a number of seconds, or a condition: a function that is called once a tick until it returns a true value.
---@alias Waitable Action|number|fun(): any

---Something that takes time, such as a move or a tween. The action runs whether or not you keep this handle.
---@class Action
---@field running boolean True until the action ends.
---@field reason? Reason Why the action ended.
---@field volume? number Only for a sound. You can set it and tween it.
local Action = {}

---Waits until the action ends.
---@return any result its result, `true` if it has none, or `false` if it did not finish
---@return Reason|string|nil reason why it did not finish
function Action:wait() end

---Ends the action, and everything that it owns.
function Action:cancel() end

---Pauses the action.
---@return Action
function Action:pause() end

---Resumes the action after `pause`.
---@return Action
function Action:resume() end

---Makes the scene the action's owner, so that it outlives the task that started it.
---@return Action
function Action:detach() end

---Skips a cutscene to its end or its next choice. Only for an action that `play` returned.
---@return Action
function Action:skip() end

---Waits until all of its arguments have ended. With no arguments, it waits one tick.
---@param ... Waitable
---@return any result the result of a single argument, or `true` for several; `false` if one did not finish
---@return Reason|string|nil reason the reason of the first argument that did not finish
function wait(...) end

---Waits for the first of its arguments to end, and cancels the rest.
---@param ... Waitable
---@return integer position which argument ended first, counted from 1
---@return any result
function race(...) end

---Starts a function as a task that runs alongside the caller. The action's result is what the function returns.
---@param fn function
---@param ... any its arguments
---@return Action
function task(fn, ...) end

---Calls a function as a task, once, after a delay.
---@param seconds number
---@param fn function
---@return Action
function after(seconds, fn) end

---Calls a function as a task at this interval, until you cancel the action.
---@param seconds number
---@param fn function
---@return Action
function every(seconds, fn) end

---@class TweenOptions
---@field duration? number Seconds. The default is 1.
---@field ease? Easing The default is `"linear"`.

---Changes numbers, points and colours gradually to new values. It takes these fields over from any earlier tween.
---@param target Entity|Action|Music|table
---@param values table<any, any>
---@param options? TweenOptions
---@return Action
function tween(target, values, options) end
