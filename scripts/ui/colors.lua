-- The colours of the menu and of each scene's card.

return {
  panel = "#1b1c33",
  lit = "#3f4468",
  text = "#fdf3dc",
  dim = "#a9b2cc",
  accent = "#ffd166",
}
