---@meta
-- Sounds and music.

---@class SoundOptions
---@field volume? number The default is 1.
---@field loop? boolean|"once"|"repeat"
---@field pitch? number 2 is an octave higher, and twice as fast. The default is 1.
---@field from? number The seconds into the file at which it starts.

---Plays a sound. The action lasts as long as the sound does.
---@param name string a .wav, .ogg, .flac or .mp3 in assets/
---@param options? SoundOptions
---@return Action
function sound(name, options) end

---@class Music
---@field name string Read only.
---@field time number Seconds into the file.
---@field volume number It can be set and tweened.

---@class MusicOptions
---@field volume? number The default is 1.
---@field fade? number Seconds. The default is 1, or 0 if nothing plays.
---@field loop? boolean The default is true.

---Plays music, on through changes of scene, in place of the last. The same name again changes nothing.
---@param name string
---@param options? MusicOptions
---@return Music
---@overload fun(name: nil, options?: MusicOptions)
function game.music(name, options) end
