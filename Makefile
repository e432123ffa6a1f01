# Each target installs what it needs first: see .ci/install.

CARGO ?= cargo
FEATURES := --features audio,gamepad
PICTURE ?= target/demo.png
WEB := target/wasm32-wasip1/web
DATA := $(if $(filter Darwin,$(shell uname)),$(HOME)/Library/Application Support,$(or $(XDG_DATA_HOME),$(HOME)/.local/share))

export PATH := $(CURDIR)/target/tools/bin:$(CURDIR)/target/tools/conda/bin:$(CURDIR)/target/tools/node/node_modules/.bin:$(PATH)
export NODE_PATH := $(CURDIR)/target/tools/node/node_modules

.PHONY: run test web web-test builds lint format bench install-check windows cross-check

# Opens the demo. With no display, it plays for five seconds on a virtual one and saves a picture.
run:
	@.ci/install window
	$(CARGO) build $(FEATURES)
ifeq ($(DISPLAY)$(WAYLAND_DISPLAY)$(filter Darwin,$(shell uname)),)
	@mkdir -p "$(dir $(PICTURE))"
	.ci/offscreen $(CARGO) run $(FEATURES) -- run --seconds 5 --picture "$(PICTURE)"
	@echo "There is no display, so the demo played under Xvfb. Its picture is $(abspath $(PICTURE))"
else
	$(CARGO) run $(FEATURES) -- run
endif

# Every test, also those that open a window.
test:
	@.ci/install window test
ifneq ($(wildcard ../shared/data),)
	@.ci/install data
	.ci/offscreen $(CARGO) test $(FEATURES) -- --include-ignored
else
	.ci/offscreen $(CARGO) test $(FEATURES) -- --include-ignored --skip public_data
	@echo "../shared/data is absent, so these are skipped:"
	$(CARGO) test $(FEATURES) --tests public_data
endif

# The player for `retake export --web`. It goes into target/, and into your data folder for an installed `retake`.
web: target/retake-player.wasm
	mkdir -p "$(DATA)/retake"
	cp $< "$(DATA)/retake/"

.PHONY: target/retake-player.wasm
target/retake-player.wasm:
	@.ci/install web
	CARGO="$(CARGO)" .ci/web-build --example web_player
	cp $(WEB)/examples/web_player.wasm $@

# The API's tests and the kept takes in WebAssembly, and the page in Chromium.
web-test: target/retake-player.wasm
	@.ci/install window browser
	CARGO="$(CARGO)" .ci/web-build --bin retake
	$(CARGO) build $(FEATURES)
	node --test --test-concurrency=1 tests/web/*.test.js

# The crate with no default features, a player, and the tests of `src/lua/` with Lua's own API checks on.
builds:
	@.ci/install window
	$(CARGO) check --no-default-features
	$(CARGO) check --no-default-features --features player,audio,gamepad
	CFLAGS=-DLUA_USE_APICHECK $(CARGO) test --no-default-features --lib -- lua:: game::

lint:
	@.ci/install window lint
	$(CARGO) fmt --check
	$(CARGO) clippy --all-targets $(FEATURES),web -- -D warnings
	stylua --check .
	luacheck --quiet .
	eslint .
	tsc --project editors
	tsc --project web
	lua-language-server --check . --checklevel Warning --logpath target/lua-language-server
	lua-language-server --check examples/balloon --checklevel Warning --logpath target/lua-language-server

format:
	@.ci/install lint
	$(CARGO) fmt
	stylua .

bench: target/retake-player.wasm
	@.ci/install window bench browser
	$(CARGO) bench $(FEATURES)

# Installs from the packaged crate and from git, and uses each binary far from this folder.
install-check:
	@.ci/install window
	CARGO="$(CARGO)" .ci/install-check $(FEATURES)

# The runtime for `retake export --runtime`, with its window and sound.
windows:
	@.ci/install windows
	CARGO="$(CARGO)" .ci/cross-build x86_64-pc-windows-gnu --release $(FEATURES)
	@echo "The Windows runtime is target/x86_64-pc-windows-gnu/release/retake.exe"

# Runs the API tests and the kept takes under Wine and qemu, and an exported game under Wine.
cross-check: windows
	@.ci/install window cross
	CARGO="$(CARGO)" .ci/cross-build aarch64-unknown-linux-gnu --release --no-default-features
	$(CARGO) build $(FEATURES)
	.ci/offscreen .ci/cross-check
