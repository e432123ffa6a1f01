---@meta
-- Sounds and music.

---@class SoundOptions
---@field volume? number The default is 1.
---@field loop? boolean|"once"|"repeat"
---@field pitch? number 2 is an octave higher, and twice as fast. The default is 1.
---@field from? number Where in the file to start, in seconds.

---Plays a sound. The action lasts as long as the sound does.
---@param name string a .wav, .ogg, .flac or .mp3 in assets/
---@param options? SoundOptions
---@return Action
function sound(name, options) end

---@class Music
---@field name string Read only.
---@field time number The position in the file, in seconds.
---@field volume number You can set it and tween it.

---@class MusicOptions
---@field volume? number The default is 1.
---@field fade? number Seconds. The default is 1, or 0 if no music is playing.
---@field loop? boolean The default is true.

---Replaces the music, which keeps playing when the scene changes. Naming the music that is already playing does nothing.
---@param name string
---@param options? MusicOptions
---@return Music
---@overload fun(name: nil, options?: MusicOptions)
function game.music(name, options) end
