---@meta
-- Behaviors, events and cutscenes.

---What an entity's `behavior` field takes.
---@class Behavior

---What `play` takes.
---@class Cutscene

---A task. It returns the next state's name, or nothing to run again.
---@alias State fun(self: Entity): string?

---@class BehaviorParts
---@field defaults? EntityFields Fields for whatever `spawn` left out.
---@field start? fun(self: Entity) Runs once, before the first state.
---@field initial? string The first state. It is needed when there are several.
---@field states? table<string, State>
---@field on? table<string, fun(self: Entity, ...: any)> Handlers, by event.
---@field update? fun(self: Entity, dt: number) Runs each tick, and cannot wait.

---Defines a behavior. A function is one with a single state.
---@param parts BehaviorParts|State
---@return Behavior
function behavior(parts) end

---@alias EventName
---| "loaded" # `{ slot, moment, entered }`, in the first tick after a saved game is loaded
---| "click" # the point, and "left" or "right"
---| "key" # the key's name; for the scene only
---| "enter" # the entity that has begun to overlap
---| "leave" # the entity that has ceased to overlap
---| "wall" # the wall's normal, and its entity
---| "crushed" # a body is caught between walls
---| string

---Calls a handler, as a task, at each event of the scene. Cancel the action to stop.
---@param name EventName
---@param handler function
---@return Action
function on(name, handler) end

---Sends an event to the scene's handlers.
---@param name string
---@param ... any
function emit(name, ...) end

---An action that ends at the scene's next such event, with its value.
---@param name EventName
---@return Action
function event(name) end

---@class Entity
local Entity = {}

---Calls a handler, as a task, at each event of this entity. Cancel the action to stop.
---@param name EventName
---@param handler fun(self: Entity, ...: any)
---@return Action
function Entity:on(name, handler) end

---Sends an event to this entity's handlers.
---@param name string
---@param ... any
function Entity:emit(name, ...) end

---An action that ends at this entity's next such event, with its value.
---@param name EventName
---@return Action
function Entity:event(name) end

---@class CutsceneOptions
---@field bars? boolean Whether black bars close in. The default is true.
---@field skippable? boolean Whether Escape skips it. The default is true.
---@field keys? Key|Key[] Those that still reach the game, such as a pause key.

---Defines a cutscene. Return it from a file of its own, and a save replays it.
---@param fn function
---@param options? CutsceneOptions
---@return Cutscene
function cutscene(fn, options) end

---Plays a cutscene. Entities among the arguments rest, and the player can only answer dialogue.
---@param scene Cutscene|function
---@param ... any
---@return Action
function play(scene, ...) end
