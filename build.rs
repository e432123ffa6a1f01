//! Builds the pinned Lua with `src/lua/config.h`, and rebuilds the binary when a folder inside it changes.

const HEADER: &str = "src/lua/config.h";

fn main() {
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
