//! Builds the pinned Lua with `src/lua/config.h`, extracts the dictionary of Thai words, and rebuilds the binary
//! when a folder inside it changes.

use icu_provider::prelude::*;
use icu_segmenter::provider::{Baked, SegmenterDictionaryExtendedV1};

const HEADER: &str = "src/lua/config.h";
/// Lua's errors use the first form of WebAssembly's exceptions, which older browsers have too. The other flags let
/// `io` and `os` compile. Retake opens neither, so the linker drops them.
const WASI_FLAGS: &str = "-Isrc/lua/wasi -mexception-handling -mllvm -wasm-use-legacy-eh=true \
    -D_WASI_EMULATED_PROCESS_CLOCKS -DL_tmpnam=32 -Wno-implicit-function-declaration -Wno-int-conversion";

/// ICU's dictionaries take 4 MB together, and can only be linked together.
fn extract_thai_dictionary() {
    let id =
        DataIdentifierBorrowed::for_marker_attributes(DataMarkerAttributes::from_str_or_panic("thaidict"));
    let thai: DataResponse<SegmenterDictionaryExtendedV1> =
        Baked.load(DataRequest { id, ..Default::default() }).expect("ICU has a Thai dictionary");
    let path = std::path::Path::new(&std::env::var_os("OUT_DIR").expect("cargo sets it")).join("thai.trie");
    std::fs::write(path, thai.payload.get().trie_data.as_bytes()).expect("the build folder can be written");
}

fn main() {
    extract_thai_dictionary();
    for path in [
        "scripts",
        "assets",
        "template",
        "types",
        "web/page",
        HEADER,
        "src/lua/fast_path.h",
        "src/lua/same_widths.h",
        "src/lua/wasi",
    ] {
        println!("cargo::rerun-if-changed={path}");
    }
    println!("cargo::rerun-if-env-changed=CFLAGS");

    let read = |name| std::env::var(name).unwrap_or_default();
    // A build with no features has the commands, so the tools are left out only on request.
    println!("cargo::rustc-check-cfg=cfg(tools)");
    if read("CARGO_FEATURE_TOOLS") == "1" || read("CARGO_FEATURE_PLAYER") != "1" {
        println!("cargo::rustc-cfg=tools");
    }

    // Pictures and sound are made for the window, and for a browser.
    println!("cargo::rustc-check-cfg=cfg(media)");
    if read("CARGO_FEATURE_WINDOW") == "1" || read("CARGO_FEATURE_WEB") == "1" {
        println!("cargo::rustc-cfg=media");
    }

    let is_wasi = read("CARGO_CFG_TARGET_OS") == "wasi";
    if is_wasi {
        cc::Build::new().file("src/lua/wasi/setjmp.c").flag("-mexception-handling").compile("setjmp");
        println!("cargo::rustc-link-arg=-zstack-size={}", 8 << 20);
    }
    // The path is relative, so a space in the project's own path does not split the flag.
    let include = if read("CARGO_CFG_TARGET_ENV") == "msvc" { "/I. /FI" } else { "-include " };
    let extra = if is_wasi { WASI_FLAGS } else { "" };
    // SAFETY: this program has one thread. `lua-src` takes flags in no other way.
    unsafe { std::env::set_var("CFLAGS", format!("{} {extra} {include}{HEADER}", read("CFLAGS"))) };
    let lua = lua_src::Build::new().debug(false).build(lua_src::Lua54);
    // On WASI, `lua-src` also names two libraries that Debian lacks, and that Retake does not need.
    println!("cargo::rustc-link-search=native={}", lua.lib_dir().display());
    println!("cargo::rustc-link-lib=static=lua5.4");
}
