-- How the lines of each speaker look, and what all cutscenes share.

return {
  hero = { name = "Wren", portrait = "portraits/hero.json", duration = false },
  pilot = { name = "Tobias", portrait = "portraits/sailor.json", duration = false },
  -- The game can be paused, and so saved, in the middle of one. Escape skips it.
  pausable = { keys = { "p", "pad_start" } },
}
