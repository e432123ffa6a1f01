//! Finding mistakes without running the code, for `check`: calls of undefined names that resemble Retake's own,
//! and handlers that nothing calls.

use std::collections::BTreeMap;

use full_moon::ast::{Expression, Field, FunctionCall, VarExpression};
use full_moon::tokenizer::Token;
use full_moon::visitors::Visitor;

use crate::content::{Files, Problem};
use crate::script::{Extensions, api};
use crate::syntax::{ParsedCall, calls, start, token_text, with_tree};

/// Lua's own names, which may be as close to one of Retake's names as a typo is.
const LUA_NAMES: &str = "assert error getmetatable ipairs load next pairs pcall print rawequal rawget rawlen rawset require \
    select setmetatable tonumber tostring type unpack xpcall collectgarbage test expect byte find format gmatch gsub len \
    lower match pack packsize rep reverse sub upper";
const LIBRARIES: [&str; 7] = ["game", "input", "path", "simulate", "dialogue", "effects", "camera"];

#[derive(Default)]
struct Finder {
    /// How often each word occurs as a name or as a string, not counting calls of that word.
    words: BTreeMap<String, i64>,
    calls: Vec<Call>,
    /// The byte offset of each handler for an entity's event `"key"`.
    key_handlers: Vec<usize>,
    /// Whether the script may send that event to an entity.
    sends_key: bool,
}

struct Call {
    /// The last part of the called name.
    name: String,
    /// "global", "method" or "field", as in Lua's error messages.
    role: &'static str,
    /// The name's byte offset in the script.
    at: usize,
}

fn is_string(expression: &Expression, value: &str) -> bool {
    matches!(expression, Expression::String(text) if token_text(text).trim_matches(['"', '\'']) == value)
}

/// Returns the byte offset and the value of a table's field, if the field has this name.
fn field_named<'a>(field: &'a Field, name: &str) -> Option<(usize, &'a Expression)> {
    match field {
        Field::NameKey { key, value, .. } if token_text(key) == name => Some((start(key), value)),
        Field::ExpressionKey { key, value, .. } if is_string(key, name) => Some((start(key), value)),
        _ => None,
    }
}

impl Finder {
    fn add_calls(&mut self, found: Vec<ParsedCall>) {
        for ParsedCall { name, name_at, arguments, .. } in found {
            let names_key = arguments.first().is_some_and(|first| is_string(first, "key"));
            if names_key && (name.ends_with(":on") || name.ends_with(":event")) {
                self.key_handlers.push(name_at);
            }
            let is_computed = !matches!(arguments.first(), Some(Expression::String(_)));
            self.sends_key |= name.ends_with(":emit") && (names_key || is_computed);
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

    fn visit_field(&mut self, field: &Field) {
        if let Some((_, Expression::TableConstructor(handlers))) = field_named(field, "on") {
            self.key_handlers
                .extend(handlers.fields().iter().filter_map(|it| Some(field_named(it, "key")?.0)));
        }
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
    lints.chain(unsent_key_events(scripts, &finders, files)).collect()
}

/// Retake sends `"key"` only to the scene, so an entity's handler runs only if a script passes the event on.
fn unsent_key_events(scripts: &[String], finders: &[Finder], files: &Files) -> Vec<Problem> {
    if finders.iter().any(|finder| finder.sends_key) {
        return Vec::new();
    }
    let handlers =
        scripts.iter().zip(finders).flat_map(|(file, it)| it.key_handlers.iter().map(move |at| (file, *at)));
    let problems = handlers.map(|(file, at)| {
        Problem::in_file(file, "nothing sends \"key\" to this entity, so its handler never runs")
            .advise("keys go to the scene. Use input.pressed in update, or call on(\"key\", …) in start or in a state.")
            .at_byte(at, &files.text(file).unwrap_or_default())
    });
    problems.collect()
}
