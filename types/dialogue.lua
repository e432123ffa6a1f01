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

---The line to draw. Retake keeps its fields up to date.
---@class LiveLine
---@field who? Entity The speaker, or nil for a caption.
---@field text string
---@field shown string The part of the text that has appeared.
---@field options LineOptions|table<string, any> The options given to `say` or `caption`.

---The choice to draw. Retake keeps its fields up to date.
---@class LiveChoice
---@field options { text: string, position: integer }[] The options on offer.
---@field highlighted? integer The position of the option that the arrow keys or the mouse have selected.
---@field bind fun(self: LiveChoice, position: integer, entity: Entity) Lets the player pick an option by clicking the entity.

---@class Drawers
---@field line? fun(line: LiveLine)|false
---@field choice? fun(choice: LiveChoice)|false

---Lets your own functions draw lines or choices. Each runs as a task, and the entities that it spawns are removed afterwards.
---@param drawers? Drawers if you leave this out, Retake draws both again
function dialogue.draw(drawers) end

---Translates a text into `game.language`, and then replaces each `{name}` with `values.name`.
---@param text string
---@param values? table<any, any>
---@return string
function dialogue.translate(text, values) end

return dialogue
