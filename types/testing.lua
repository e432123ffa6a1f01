---@meta
-- Extra functions for the files tests/*_test.lua.

---@class TestOptions
---@field scene? string The scene to start first. Without one, the world is empty.
---@field state? table The initial `game.state`.
---@field rate? number Ticks a second.
---@field seed? integer

---Declares a test, which runs as a task in a fresh world.
---@param name string
---@param options TestOptions
---@param fn function
---@overload fun(name: string, fn: function)
function test(name, options, fn) end

---@class Expectation
---@field to_be fun(wanted: any) The value is `wanted` itself, or a vec at that point.
---@field to_equal fun(wanted: any) The value has the same contents as `wanted`.
---@field to_contain fun(part: any) A table has this item, or a string has this text.
---@field to_be_near fun(wanted: number|Point, tolerance?: number) The default tolerance is 1e-6.
---@field to_fail_with fun(text: string) The value is a function that raises an error containing this text.

---Starts an assertion, such as `expect(x).to_be(1)`. A false assertion fails the test.
---@param value any
---@return Expectation
function expect(value) end
