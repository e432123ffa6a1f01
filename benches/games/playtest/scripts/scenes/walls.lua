-- The guards among walls, with a hero who hears of overlaps.

local crowd = require "crowd"

crowd.room()
crowd.spawn(require "guard"):on("enter", function() end)
