//! Builds the pinned Lua with `src/lua/config.h`, extracts the dictionary of Thai words, and rebuilds the binary
//! when a folder inside it changes.

use icu_provider::prelude::*;
use icu_segmenter::provider::{Baked, SegmenterDictionaryExtendedV1};

const HEADER: &str = "src/lua/config.h";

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
    for path in ["scripts", "assets", "template", "types", HEADER] {
        println!("cargo::rerun-if-changed={path}");
    }
    println!("cargo::rerun-if-env-changed=CFLAGS");

    let read = |name| std::env::var(name).unwrap_or_default();
    // A build with no features has the commands, so the tools are left out only on request.
    println!("cargo::rustc-check-cfg=cfg(tools)");
    if read("CARGO_FEATURE_TOOLS") == "1" || read("CARGO_FEATURE_PLAYER") != "1" {
        println!("cargo::rustc-cfg=tools");
    }

    // The path is relative, so a space in the project's own path does not split the flag.
    let include = if read("CARGO_CFG_TARGET_ENV") == "msvc" { "/I. /FI" } else { "-include " };
    // SAFETY: this program has one thread. `lua-src` takes flags in no other way.
    unsafe { std::env::set_var("CFLAGS", format!("{} {include}{HEADER}", read("CFLAGS"))) };
    lua_src::Build::new().debug(false).build(lua_src::Lua54).print_cargo_metadata();
}
