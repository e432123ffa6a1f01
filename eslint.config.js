const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["target/"] },
  js.configs.recommended,
  { languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["web/page/**"], languageOptions: { sourceType: "module", globals: globals.browser } },
  // The tests pass functions to the page.
  { files: ["tests/web/**"], languageOptions: { globals: globals.browser } },
];
