std = "lua54+retake"
max_line_length = false -- stylua wraps code
exclude_files = { "target", "**/.retake" }

local open = { other_fields = true, read_only = false }
stds.retake = {
  read_globals = {
    "after", "all", "at", "behavior", "choose", "cutscene", "depth", "ease", "emit", "event", "every", "fade",
    "find", "input", "load_map", "near", "on", "parallax", "path", "play", "race", "raycast", "route", "simulate",
    "sound", "spawn", "spin", "task", "tiles", "timer", "tween", "unpack", "vec", "wait", "walk_area",
    camera = open, clock = open, game = open,
    math = { fields = { "atan2", "pow" } },
  },
}

-- Tests write `not (a <= b)` on purpose (581), so that a NaN fails them.
files["**/tests"] = { read_globals = { "expect", "test" }, ignore = { "581" } }

-- Stubs declare the globals, and their functions have no bodies.
files["types"] = { ignore = { "1..", "21.", "24." } }
