---@meta
-- What the files tests/*_test.lua get as well.

---@class TestOptions
---@field scene? string The scene to start first. Without one, the world is empty.
---@field state? table What `game.state` starts as.
---@field rate? number Ticks a second.
---@field seed? integer

---Declares a test, which runs as a task in a fresh world.
---@param name string
---@param options TestOptions
---@param fn function
---@overload fun(name: string, fn: function)
function test(name, options, fn) end

---@class Expectation
---@field to_be fun(wanted: any) It is this very value, or a vec at this point.
---@field to_equal fun(wanted: any) It has the same contents.
---@field to_contain fun(part: any) A table has this item, or a string has this text.
---@field to_be_near fun(wanted: number|Point, tolerance?: number) The default tolerance is 1e-6.
---@field to_fail_with fun(text: string) Calling it raises an error with this text in it.

---Begins a check, which fails the test if it does not hold.
---@param value any
---@return Expectation
function expect(value) end
