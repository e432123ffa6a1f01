---@meta
-- The game as a whole, and the player's input.

---@class Game
---@field time number Read only: seconds since the scene began.
---@field tick integer Read only: ticks since the scene began.
---@field dt number Read only: the seconds of one tick.
---@field size Vec Read only: the screen, in the game's pixels.
---@field scene string Read only: the scene's name.
---@field paused boolean While it is true, only input handlers and the HUD run.
---@field speed number Scales the time of all that a pause would hold. It is 1 at first.
---@field language? string With `"fr"`, dialogue is looked up in assets/languages/fr.po. It lasts from scene to scene.
---@field music_volume number It is 1 at first, and lasts from scene to scene.
---@field sound_volume number It is 1 at first, and lasts from scene to scene.
---@field fullscreen boolean Whether the window fills the screen. Alt+Enter changes it too.
---@field state table<any, any> Plain data, and all that goes along to the next scene.
---@field background Color What is behind everything.
game = {}

---Starts a scene afresh: `"main"`, or a file of scripts/scenes/. It does not return.
---@param scene string
function game.go(scene) end

---Pauses the game while a function runs as a task. Its own waits go on.
---@param fn function
---@param ... any its arguments
---@return Action
function game.pause(fn, ...) end

---Ends the game.
function game.quit() end

---Stores the scene's name and `game.state`. With `moment = true`, loading goes on from this very tick.
---@param slot string|integer
---@param options? { moment?: boolean, scene?: string, state?: table<any, any> } What is stored in place of this scene and `game.state`.
---@return boolean saved
---@return string? why not
function game.save(slot, options) end

---Starts a saved game. It returns only if it cannot.
---@param slot string|integer
---@return false
---@return string why not
function game.load(slot) end

---The saved games that can be read, by name.
---@return { slot: string, scene: string, state: table<any, any> }[]
function game.saves() end

---Removes a saved game, if there is one.
---@param slot string|integer
---@return boolean erased
---@return string? why not
function game.erase(slot) end

---A key or a button, or a name under `[input]` in retake.toml.
---@alias Key
---| "left"
---| "right"
---| "up"
---| "down"
---| "space"
---| "enter"
---| "escape"
---| "shift"
---| "mouse_left"
---| "mouse_right"
---| "pad_south"
---| string

---@class Input
---@field mouse Vec Read only: where the mouse is, in the world.
input = {}

---Whether a key is held.
---@param key Key
---@return boolean
function input.down(key) end

---Whether a key went down in this tick.
---@param key Key
---@return boolean
function input.pressed(key) end

---Whether a key came up in this tick.
---@param key Key
---@return boolean
function input.released(key) end

---Where the arrows, WASD or the pad point. It is never longer than 1.
---@return Vec
function input.direction() end

---Input from a script, which arrives in the next tick as if from the player.
simulate = {}

---Presses a key, and holds it.
---@param key Key
function simulate.press(key) end

---Lets a key go.
---@param key Key
function simulate.release(key) end

---Clicks a point of the world, or an entity.
---@param point Point
---@param button? "left"|"right"
function simulate.click(point, button) end
