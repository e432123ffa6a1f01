---@meta
-- Lines and choices. The rest of dialogue is in the module `retake.dialogue`.

---How dialogue looks. Give a setting `false` to reset it.
---@class DialogueStyle
---@field look? "bubble"|"box"|false
---@field font? string|string[]|false A font in assets/, or a list. Each letter uses the first font that has it.
---@field text_size? number|false
---@field color? Color|false The colour of the text.
---@field background? Color|false A colour, or an image in assets/.
---@field border? number|false Pixels at each edge of that image that do not stretch.
---@field letters? number|false How many letters appear each second. With 0, the whole text appears at once.
---@field sound? string|false A sound that plays as letters appear.

---@class LineOptions
---@field duration? number|false Seconds, or `false` to wait for the player. The default depends on the text's length.
---@field name? string The speaker's name, shown above the text.
---@field portrait? string An image or a sprite sheet in assets/.
---@field style? DialogueStyle Changes to the scene's style, for this line only.
---@field values? table<any, any> Fills each `{name}` in the text, after translation.
---@field voice? string|false A sound in assets/ that plays with the line.
---@field id? string Names the line for its voice file and for recorded answers.
---@field context? string Tells apart two lines that have the same text and different translations.

---@class Entity
local Entity = {}

---Shows a line of speech. The text may have markup, such as `[b]bold[/b]`.
---@param text string|number
---@param options? LineOptions
---@return Action
function Entity:say(text, options) end

---@class ChoiceOptions
---@field duration? number How many seconds the player has to choose.
---@field default? any The result when the time runs out.

---@class ChoiceEntry
---@field [1] string|number|false|nil The option's text.
---@field once? boolean Hides the option after the player has picked it.
---@field id? string Names the option for `once` and for recorded answers.
---@field values? table<any, any> Fills each `{name}` in the text, after translation.
---@field context? string Tells apart two options that have the same text and different translations.

---Offers the player a choice. The result is the chosen option's position in the list. A `false` entry is hidden.
---@param options (string|number|ChoiceEntry|false|nil)[]
---@param timing? ChoiceOptions
---@return Action
function choose(options, timing) end
