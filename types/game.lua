---@meta
-- The game as a whole.

---@class Game
---@field time number Read only: seconds since the scene began.
---@field tick integer Read only: ticks since the scene began.
---@field dt number Read only: the length of one tick, in seconds.
---@field size Vec Read only: the screen's size, in game pixels.
---@field scene string Read only: the scene's name.
---@field paused boolean While it is true, only input handlers and HUD entities run.
---@field speed number Slows down or speeds up everything that a pause would stop. It is 1 when a scene starts.
---@field language? string With `"fr"`, dialogue is looked up in assets/languages/fr.po. It lasts from scene to scene.
---@field music_volume number Multiplies the volume of music. It is 1 at first, and lasts from scene to scene.
---@field sound_volume number Multiplies the volume of sounds. It is 1 at first, and lasts from scene to scene.
---@field fullscreen boolean Whether the window fills the screen. Alt+Enter changes it too.
---@field state table<any, any> Plain data that is kept from scene to scene. No other variable is.
---@field background Color The colour behind everything.
game = {}

---Starts a scene from its beginning: `"main"`, or the name of a file in scripts/scenes/. It does not return.
---@param scene string
function game.go(scene) end

---Pauses the game while a function runs as a task. The function's own waits run as usual.
---@param fn function
---@param ... any its arguments
---@return Action
function game.pause(fn, ...) end

---A hit-stop: holds what a pause holds, from the next tick on, but not shakes, flashes or sounds.
---@param seconds number
---@return Action
function game.freeze(seconds) end

---Returns a function like `math.random`, with this name's own stream.
---@param name string
---@return fun(m?: integer, n?: integer): number
function game.random(name) end

---Ends the game.
function game.quit() end

---Stores the scene's name and `game.state`. With `moment = true`, loading goes on from this very tick.
---@param slot string|integer
---@param options? { moment?: boolean, scene?: string, state?: table<any, any> } `scene` and `state` are stored instead of this scene's name and `game.state`.
---@return boolean saved
---@return string? why the reason for the failure
function game.save(slot, options) end

---Starts a saved game. It returns only if it cannot load.
---@param slot string|integer
---@return false
---@return string why the reason for the failure
function game.load(slot) end

---The saved games that can be read, sorted by slot name.
---@return { slot: string, scene: string, state: table<any, any> }[]
function game.saves() end

---Removes a saved game, if there is one.
---@param slot string|integer
---@return boolean erased
---@return string? why the reason for the failure
function game.erase(slot) end
