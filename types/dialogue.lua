---@meta retake.dialogue
-- How dialogue looks, captions, drawing it yourself, and translating.

local dialogue = {}

---Changes the parts of the scene's style that are named. With none, all go back to what they are at first.
---@param style? DialogueStyle
function dialogue.style(style) end

---Shows a line with no speaker.
---@param text string|number
---@param options? LineOptions
---@return Action
function dialogue.caption(text, options) end

---Retake keeps its fields up to date.
---@class LiveLine
---@field who? Entity A caption has none.
---@field text string
---@field shown string The part of the text that has appeared.
---@field options LineOptions|table<string, any> As they were given.

---Retake keeps its fields up to date.
---@class LiveChoice
---@field options { text: string, position: integer }[] Those that are offered.
---@field highlighted? integer The position that the arrows or the mouse are on.
---@field bind fun(self: LiveChoice, position: integer, entity: Entity) Lets the mouse pick an option.

---@class Drawers
---@field line? fun(line: LiveLine)|false
---@field choice? fun(choice: LiveChoice)|false

---Has the game draw lines or choices. Each function starts as a task, and what it spawns is removed afterwards.
---@param drawers? Drawers with none, Retake draws both again
function dialogue.draw(drawers) end

---Looks a text up in `game.language`, and then fills each `{name}` from `values`.
---@param text string
---@param values? table<any, any>
---@return string
function dialogue.translate(text, values) end

return dialogue
