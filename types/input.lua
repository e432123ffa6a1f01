---@meta
-- The players' input, and simulating it.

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

---One player's keys and pad. Call these with a dot.
---@class Player
---@field down fun(key: Key): boolean
---@field pressed fun(key: Key): boolean
---@field released fun(key: Key): boolean
---@field direction fun(): Vec
---@field aim fun(): Vec
---@field trigger fun(side: "left"|"right"): number
---@field rumble fun(strength: number, seconds: number)
---@field bind fun(name: string, keys?: Key|Key[])
---@field keys fun(name: Key): string[]
---@field connected boolean Read only: whether the player's pad is plugged in.

---@class Input
---@field connected boolean Read only: whether any pad is plugged in.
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

---The direction from the arrow keys, WASD or the gamepad. It is never longer than 1.
---@return Vec
function input.direction() end

---The right stick. It is never longer than 1.
---@return Vec
function input.aim() end

---How far a trigger is pulled, from 0 to 1.
---@param side "left"|"right"
---@return number
function input.trigger(side) end

---Makes every pad vibrate.
---@param strength number from 0 to 1
---@param seconds number
function input.rumble(strength, seconds) end

---Sets a name's keys, or with nil restores those of retake.toml. This lasts from launch to launch.
---@param name string
---@param keys? Key|Key[]
function input.bind(name, keys) end

---Lists a name's keys.
---@param name Key
---@return string[]
function input.keys(name) end

---An action whose result is the name of the next key or button. The game does not hear that press.
---@return Action
function input.capture() end

---One player's input.
---@param number integer from 1 to 4
---@return Player
function input.player(number) end

---Input from a script, which arrives in the next tick as if from the player.
simulate = {}

---Presses a key, and holds it.
---@param key Key
---@param options? { pad: integer? }
function simulate.press(key, options) end

---Releases a key.
---@param key Key
---@param options? { pad: integer? }
function simulate.release(key, options) end

---Clicks a point in the world, or an entity.
---@param point Point
---@param button? "left"|"right"
function simulate.click(point, button) end

---Tilts a stick, and holds it.
---@param side "left"|"right"
---@param tilt Point
---@param options? { pad: integer? }
function simulate.stick(side, tilt, options) end
