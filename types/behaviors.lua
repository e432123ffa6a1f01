---@meta
-- Behaviors, events and cutscenes.

---A state machine, for an entity's `behavior` field.
---@class Behavior

---A cutscene, to pass to `play`.
---@class Cutscene

---A state, which runs as a task. It returns the next state's name, or nothing to start over.
---@alias State fun(self: Entity): string?

---@class BehaviorParts
---@field defaults? EntityFields Values for the fields that `spawn` did not set.
---@field start? fun(self: Entity) Runs once, before the first state.
---@field initial? string The first state. It is required if there are several states.
---@field states? table<string, State>
---@field on? table<string, fun(self: Entity, ...: any)> Event handlers, by the event's name.
---@field update? fun(self: Entity, dt: number) Runs each tick, and cannot wait.

---Defines a behavior. Pass a function for a behavior with a single state.
---@param parts BehaviorParts|State
---@return Behavior
function behavior(parts) end

---@alias EventName
---| "loaded" # `{ slot, moment, entered }`, in the first tick after a saved game is loaded
---| "click" # the point, and "left" or "right"
---| "key" # the key's name; for the scene only
---| "enter" # the entity that has started overlapping
---| "leave" # the entity that has stopped overlapping
---| "wall" # the wall's normal, and its entity
---| "crushed" # a body is caught between walls
---| string

---Adds a handler for an event of the scene. Each call runs as a task. Cancel the action to remove the handler.
---@param name EventName
---@param handler function
---@return Action
function on(name, handler) end

---Sends an event to the scene's handlers.
---@param name string
---@param ... any
function emit(name, ...) end

---An action that ends at the scene's next such event. Its result is the event's values.
---@param name EventName
---@return Action
function event(name) end

---@class Entity
local Entity = {}

---Adds a handler for an event of this entity. Each call runs as a task. Cancel the action to remove the handler.
---@param name EventName
---@param handler fun(self: Entity, ...: any)
---@return Action
function Entity:on(name, handler) end

---Sends an event to this entity's handlers.
---@param name string
---@param ... any
function Entity:emit(name, ...) end

---An action that ends at this entity's next such event. Its result is the event's values.
---@param name EventName
---@return Action
function Entity:event(name) end

---@class CutsceneOptions
---@field bars? boolean Whether black bars are shown. The default is true.
---@field skippable? boolean Whether the player can skip with Escape. The default is true.
---@field keys? Key|Key[] Keys that still reach the game, such as a pause key.

---Defines a cutscene. Return it from a file of its own, and you can edit it while it plays.
---@param fn function
---@param options? CutsceneOptions
---@return Cutscene
function cutscene(fn, options) end

---Plays a cutscene. Entities among the arguments have their behaviors suspended, and the player can only answer dialogue.
---@param scene Cutscene|function
---@param ... any
---@return Action
function play(scene, ...) end
