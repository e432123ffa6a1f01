---@meta retake.effects
-- Particles and afterimages. They are only seen, and change nothing in the game.

local effects = {}

---@class ParticleOptions
---@field speed? number|number[] A range, in px/s. The default is `{50, 150}`.
---@field angle? number The middle of the directions.
---@field spread? number The full width of the directions. The default is a whole turn.
---@field gravity? number|Point In px/s². A number points down.
---@field drag? number How quickly a particle slows down. At 1, it loses about two thirds of its speed each second.
---@field life? number|number[] A range, in seconds. The default is `{0.3, 0.6}`.
---@field size? number|number[] A range of widths. The default is 4, or the sprite's width.
---@field color? Color|Color[] One colour, or a list that each particle goes through.
---@field sprite? string Each particle shows the sheet's frames once.
---@field blend? Blend
---@field z? number

---@class BurstOptions: ParticleOptions
---@field pos Point
---@field count? number The default is 10.

---@class StreamOptions: ParticleOptions
---@field rate? number Particles a second. The default is 30.
---@field pos? Point An offset from the entity.

---Throws particles, once.
---@param options BurstOptions
function effects.burst(options) end

---Sheds particles from where an entity is, until the action is cancelled.
---@param entity Entity
---@param options? StreamOptions
---@return Action
function effects.stream(entity, options) end

---Leaves fading copies of an entity's picture, until the action is cancelled.
---@param entity Entity
---@param options? { every: number?, life: number?, color: Color? }
---@return Action
function effects.afterimage(entity, options) end

return effects
