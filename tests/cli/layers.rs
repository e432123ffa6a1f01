//! Tests that the source's folders depend on each other in one direction only, and that the core does not use
//! the operating system.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::scratch::project;

/// Each layer may use only the layers before it. The layers before `system` are the core.
const LAYERS: &str = "lua pages motion space content action world take saves script reload game recording paint mix \
    devices system player syntax playtest dap report window builder web cli";
const SCRIPT_LAYERS: &str = "values work services scheduler objects wiring sandbox api";

/// Every path in some code, with each `use` tree flattened: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths_in(code: TokenStream, prefix: &[String], found: &mut Vec<Vec<String>>) {
    let mut path = prefix.to_vec();
    let mut colons = 2;
    for token in code {
        match token {
            TokenTree::Punct(punct) if punct.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Group(group) if colons == 2 && group.delimiter() == Delimiter::Brace => {
                paths_in(group.stream(), &std::mem::replace(&mut path, prefix.to_vec()), found);
            }
            TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
            other => {
                found.extend(
                    Some(std::mem::replace(&mut path, prefix.to_vec())).filter(|path| path != prefix),
                );
                match other {
                    TokenTree::Group(group) => paths_in(group.stream(), &[], found),
                    TokenTree::Ident(name) => path.push(name.to_string()),
                    _ => {}
                }
            }
        }
        colons = 0;
    }
    found.extend(Some(path).filter(|path| path != prefix));
}

/// The paths that a module's code names. Paths into this crate begin with `crate`.
fn resolved_paths(module: &str, code: &str) -> BTreeSet<String> {
    let mut paths = Vec::new();
    paths_in(code.parse().unwrap(), &[], &mut paths);
    let resolve = |path: Vec<String>| {
        let super_count = path.iter().take_while(|part| *part == "super").count();
        let module_parts: Vec<&str> = module.split("::").collect();
        let base = if super_count > 0 { &module_parts[..module_parts.len() - super_count] } else { &[] };
        base.iter()
            .copied()
            .chain(path[super_count..].iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join("::")
    };
    paths.into_iter().map(resolve).collect()
}

/// The uses of any forbidden path in a module and its submodules, not counting their tests.
fn uses(module: &str, forbidden: &[String]) -> Vec<String> {
    let mut found = Vec::new();
    let mut files = 0;
    for file in walkdir::WalkDir::new(project("src")).into_iter().flatten() {
        let name =
            file.path().strip_prefix(project("src")).unwrap().to_str().unwrap().replace(['/', '\\'], "::");
        let Some(name) =
            name.strip_suffix(".rs").map(|name| format!("crate::{}", name.trim_end_matches("::mod")))
        else {
            continue;
        };
        let is_within = |path: &str, top: &str| format!("{path}::").starts_with(&format!("{top}::"));
        if !is_within(&name, module) || name.contains("::tests") || name.ends_with("_test") {
            continue;
        }
        files += 1;
        let text = std::fs::read_to_string(file.path()).unwrap();
        let paths = resolved_paths(&name, text.split("#[cfg(test)]\nmod tests {").next().unwrap());
        let bad = paths.iter().filter(|path| forbidden.iter().any(|top| is_within(path, top)));
        found.extend(bad.map(|path| format!("{name} uses {path}")));
    }
    assert!(files > 0, "there is no {module}");
    found
}

fn modules(parent: &str, names: &str) -> Vec<String> {
    names.split_whitespace().map(|name| format!("{parent}::{name}")).collect()
}

#[test]
fn imports_are_read_in_every_form() {
    let code = "use crate::{a::{self, B}, c}; use super::super::d; // crate::comment
        fn f(x: crate::e::X) { g!(crate::h::i(\"crate::text\")) }";
    let paths = resolved_paths("crate::top::inner", code);
    let found: Vec<&str> = paths.iter().filter_map(|path| path.strip_prefix("crate::")).collect();
    assert_eq!(found, ["a::B", "a::self", "c", "d", "e::X", "h::i"]);
    assert!(!uses("crate::game", &modules("crate", "script")).is_empty());
}

#[test]
fn no_folder_uses_one_above_it() {
    for layers in [modules("crate", LAYERS), modules("crate::script", SCRIPT_LAYERS)] {
        for (index, layer) in layers.iter().enumerate() {
            assert_eq!(uses(layer, &layers[index + 1..]), [""; 0]);
        }
    }
    assert_eq!(uses("crate::script::scheduler", &modules("crate::script", "Host host")), [""; 0]);
}

#[test]
fn every_folder_is_a_layer() {
    for entry in project("src").read_dir().unwrap().flatten().filter(|entry| entry.path().is_dir()) {
        assert!(LAYERS.split_whitespace().any(|layer| entry.file_name() == layer), "{entry:?}");
    }
}

#[test]
fn the_core_uses_no_thread_clock_or_file() {
    let mut system =
        modules("std", "fs thread env net path time::Instant time::SystemTime io::stdout io::stderr");
    system.extend(["tempfile", "walkdir", "notify", "ggez", "egui_wgpu"].map(str::to_owned));
    for layer in modules("crate", LAYERS).iter().take_while(|layer| *layer != "crate::system") {
        assert_eq!(uses(layer, &system), [""; 0]);
    }
}
