//! Finding calls of undefined names that resemble Retake's own, so that `check` reports typos without running
//! the code.

use std::collections::BTreeMap;

use full_moon::ast::{FunctionCall, VarExpression};
use full_moon::tokenizer::Token;
use full_moon::visitors::Visitor;

use crate::content::{Files, Problem};
use crate::script::{Extensions, api};
use crate::syntax::{ParsedCall, calls, with_tree};

/// Lua's own names, which may be as close to one of Retake's names as a typo is.
const LUA_NAMES: &str = "assert error getmetatable ipairs load next pairs pcall print rawequal rawget rawlen rawset require \
    select setmetatable tonumber tostring type unpack xpcall collectgarbage test expect byte find format gmatch gsub len \
    lower match pack packsize rep reverse sub upper";
const LIBRARIES: [&str; 6] = ["game", "input", "path", "simulate", "dialogue", "camera"];

#[derive(Default)]
struct Finder {
    /// How often each word occurs as a name or as a string, not counting calls of that word.
    words: BTreeMap<String, i64>,
    calls: Vec<Call>,
}

struct Call {
    /// The last part of the called name.
    name: String,
    /// "global", "method" or "field", as in Lua's error messages.
    role: &'static str,
    /// The name's byte offset in the script.
    at: usize,
}

impl Finder {
    fn add_calls(&mut self, found: Vec<ParsedCall>) {
        for ParsedCall { name, name_at, .. } in found {
            let (owner, last) = name.rsplit_once([':', '.']).unwrap_or(("", &name));
            let role = match owner {
                "" => "global",
                _ if name[owner.len()..].starts_with(':') => "method",
                _ if LIBRARIES.contains(&owner) => "field",
                _ => continue,
            };
            *self.words.entry(last.to_owned()).or_default() -= 1;
            self.calls.push(Call { name: last.to_owned(), role, at: name_at });
        }
    }
}

impl Visitor for Finder {
    fn visit_identifier(&mut self, token: &Token) {
        *self.words.entry(token.to_string()).or_default() += 1;
    }

    fn visit_string_literal(&mut self, token: &Token) {
        *self.words.entry(token.to_string().trim_matches(['"', '\'']).to_owned()).or_default() += 1;
    }

    fn visit_function_call(&mut self, call: &FunctionCall) {
        self.add_calls(calls(call.prefix(), call.suffixes()));
    }

    fn visit_var_expression(&mut self, chain: &VarExpression) {
        self.add_calls(calls(chain.prefix(), chain.suffixes()));
    }
}

/// All `scripts` must compile.
pub fn find(scripts: &[String], files: &Files, extensions: &Extensions) -> Vec<Problem> {
    let read = |file: &String| {
        with_tree(&files.text(file).unwrap_or_default(), |tree| {
            let mut finder = Finder::default();
            finder.visit_ast(tree);
            finder
        })
    };
    let finders: Vec<Finder> = scripts.iter().map(read).collect();
    let is_defined = |name: &str| {
        finders.iter().any(|finder| finder.words.get(name).is_some_and(|count| *count > 0))
            || extensions.has(name)
            || LUA_NAMES.split_whitespace().any(|known| known == name)
    };
    let known = BTreeMap::from(["global", "method", "field"].map(|role| (role, api::names(role))));
    let all = scripts
        .iter()
        .zip(&finders)
        .flat_map(|(file, finder)| finder.calls.iter().map(move |call| (file, call)));
    let lints = all
        .filter(|(_, Call { name, role, .. })| !known[role].contains(&&name[..]) && !is_defined(name))
        .filter_map(|(file, Call { name, role, at })| {
            let distances = known[role]
                .iter()
                .map(|known| (strsim::damerau_levenshtein(&name.to_lowercase(), known), known));
            let (_, meant) =
                distances.min().filter(|(distance, _)| name.len() > 2 && *distance <= 1 + name.len() / 6)?;
            let problem = Problem::in_file(
                file,
                format!("\"{name}\" is called, but no script defines it, and neither does Retake"),
            );
            Some(problem.help(format!("did you mean \"{meant}\"?")).at_byte(*at, &files.text(file).ok()?))
        });
    lints.collect()
}
