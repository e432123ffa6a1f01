-- The guards among walls, where most end up pressed into corners as they flee. The hero hears of overlaps.

local crowd = require "crowd"

crowd.room()
crowd.spawn(require "guard"):on("enter", function() end)
