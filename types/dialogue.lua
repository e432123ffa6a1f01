---@meta retake.dialogue
-- How dialogue looks, captions, drawing it yourself, and translating.

local dialogue = {}

---Changes the style settings that you name, for the rest of the scene. With no settings, it resets them all.
---@param style? DialogueStyle
function dialogue.style(style) end

---Shows a line with no speaker.
---@param text string|number
---@param options? LineOptions
---@return Action
function dialogue.caption(text, options) end

---A stretch of text in one style.
---@class TextSpan
---@field text string
---@field from integer The position of its first byte in the whole text.
---@field to integer The position of its last byte.
---@field color? string
---@field bold? boolean
---@field italic? boolean
---@field wave? boolean
---@field shake? boolean

---The line to draw. Retake keeps its fields up to date.
---@class LiveLine
---@field who? Entity The speaker, or nil for a caption.
---@field text string The whole text, without markup.
---@field shown string The part of the text that has appeared.
---@field spans TextSpan[] What the markup says about each part of the text.
---@field options LineOptions|table<string, any> The options given to `say` or `caption`.

---The choice to draw. Retake keeps its fields up to date.
---@class LiveChoice
---@field options { text: string, spans: TextSpan[], position: integer, number: integer }[] The options on offer.
---@field highlighted? integer The position of the option that the arrow keys or the mouse have selected.
---@field bind fun(self: LiveChoice, position: integer, entity: Entity) Lets the player pick an option by clicking the entity.

---@class Drawers
---@field line? fun(line: LiveLine)|false
---@field choice? fun(choice: LiveChoice)|false

---Lets your own functions draw lines or choices. Each runs as a task, and the entities that it spawns are removed afterwards.
---@param drawers? Drawers if you leave this out, Retake draws both again
function dialogue.draw(drawers) end

---@class TranslateOptions
---@field plural? string The text for a count other than 1, in the scripts' own language.
---@field count? number Picks the plural form, and fills `{count}`.
---@field context? string Tells apart two texts that are the same and have different translations.

---Translates a text into `game.language`, and then replaces each `{name}` with `values.name`.
---@param text string
---@param values? table<any, any>
---@param options? TranslateOptions
---@return string
function dialogue.translate(text, values, options) end

return dialogue
