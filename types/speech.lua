---@meta
-- Lines and choices. The rest of dialogue is in the module `retake.dialogue`.

---`false` gives a part back what it is at first.
---@class DialogueStyle
---@field look? "bubble"|"box"|false
---@field font? string|string[]|false A font in assets/, or several that are tried in turn for each letter.
---@field text_size? number|false
---@field color? Color|false That of the text.
---@field background? Color|false A colour, or an image in assets/.
---@field border? number|false Pixels at each edge of that image that do not stretch.
---@field letters? number|false How many appear a second. With 0, all do at once.
---@field sound? string|false It plays as they do.

---@class LineOptions
---@field duration? number|false Seconds, or `false` to wait for the player. The default goes by its length.
---@field name? string Shown above the text.
---@field portrait? string An image or a sheet in assets/.
---@field style? DialogueStyle Changes to the scene's, for this line.

---@class Entity
local Entity = {}

---Shows a line of speech.
---@param text string|number
---@param options? LineOptions
---@return Action
function Entity:say(text, options) end

---@class ChoiceOptions
---@field duration? number Seconds that the player has.
---@field default? any The result when they run out.

---Offers the player options. The result is the position picked. A `false` entry is not offered.
---@param options (string|number|false|nil)[]
---@param timing? ChoiceOptions
---@return Action
function choose(options, timing) end
