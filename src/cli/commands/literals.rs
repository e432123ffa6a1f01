//! The strings in a script that plainly name an asset, a module or a scene, so that `check` finds them unrun.

use std::collections::BTreeMap;

use full_moon::ast::{BinOp, Expression, Field, FunctionCall, Prefix, VarExpression};
use full_moon::node::Node;
use full_moon::tokenizer::Token;
use full_moon::visitors::Visitor;

use crate::content::FileKind;
use crate::syntax::{Constants, ParsedCall, calls, start, token_text, with_tree};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Names {
    Asset,
    Path,
    Module,
    Scene,
}

/// Both by the byte that a string starts at.
#[derive(Default)]
struct Finder {
    strings: BTreeMap<usize, String>,
    /// What the code round a string says of it. A part of a longer one names nothing.
    roles: BTreeMap<usize, Option<Names>>,
}

impl Finder {
    fn note(&mut self, value: &Expression, role: Option<Names>) {
        if let Expression::String(text) = value {
            self.roles.insert(start(text), role);
        }
    }

    fn note_calls(&mut self, calls: Vec<ParsedCall>) {
        for ParsedCall { name, arguments, .. } in calls {
            let role = match &name[..] {
                "require" => Names::Module,
                "game.go" => Names::Scene,
                "path.load" => Names::Path,
                "sound" | "game.music" | "load_map" => Names::Asset,
                _ => continue,
            };
            arguments.iter().take(1).for_each(|first| self.note(first, Some(role)));
        }
    }
}

impl Visitor for Finder {
    fn visit_string_literal(&mut self, token: &Token) {
        self.strings.insert(token.start_position().bytes(), token.to_string());
    }

    fn visit_function_call(&mut self, call: &FunctionCall) {
        self.note_calls(calls(call.prefix(), call.suffixes()));
    }

    fn visit_var_expression(&mut self, chain: &VarExpression) {
        self.note_calls(calls(chain.prefix(), chain.suffixes()));
    }

    fn visit_field(&mut self, field: &Field) {
        if let Field::NameKey { key, value, .. } = field
            && matches!(&token_text(key)[..], "sprite" | "font" | "image" | "portrait")
        {
            self.note(value, Some(Names::Asset));
        }
    }

    fn visit_assignment(&mut self, assignment: &full_moon::ast::Assignment) {
        for (target, value) in assignment.variables().iter().zip(assignment.expressions()) {
            if target.to_string().trim().ends_with(".sprite") {
                self.note(value, Some(Names::Asset));
            }
        }
    }

    fn visit_expression(&mut self, expression: &Expression) {
        if let Expression::BinaryOperator { lhs, binop: BinOp::TwoDots(_), rhs } = expression {
            self.note(lhs, None);
            self.note(rhs, None);
        }
    }

    fn visit_prefix(&mut self, prefix: &Prefix) {
        if let Prefix::Expression(outer) = prefix
            && let Expression::Parentheses { expression, .. } = &**outer
        {
            self.note(expression, None);
        }
    }
}

/// A script's tokens, without spaces and comments.
fn words(script: &str) -> Vec<String> {
    with_tree(script, |tree| {
        let mut tokens: Vec<_> = tree.nodes().tokens().collect();
        tokens.sort_by_key(|token| start(*token));
        tokens.into_iter().map(token_text).collect()
    })
}

/// The value of each string in a script.
pub fn strings(script: &str) -> Vec<String> {
    let (constants, is_string) =
        (Constants::new(), |word: &&String| word.len() > 1 && word.starts_with(['"', '\'', '[']));
    words(script).iter().filter(is_string).filter_map(|code| constants.text(code)).collect()
}

/// Whether these scripts may call `game.save`, also through another name for `game`.
pub fn may_save<'a>(scripts: impl Iterator<Item = &'a str>) -> bool {
    let (mut passes_game_on, mut names_save) = (false, false);
    for script in scripts {
        let words = [words(script), vec![String::new(); 2]].concat();
        for [first, second, third] in words.array_windows() {
            match (&first[..], &second[..], &third[..]) {
                ("game", ".", "save") => return true,
                ("game", ".", _) => {}
                ("game", ..) => passes_game_on = true,
                (".", "save", _) | ("\"save\"" | "'save'", ..) => names_save = true,
                _ => {}
            }
        }
    }
    passes_game_on && names_save
}

/// Each with its place in the text.
pub fn find(script: &str) -> Vec<(usize, Names, String)> {
    let Finder { strings, roles } = with_tree(script, |tree| {
        let mut finder = Finder::default();
        finder.visit_ast(tree);
        finder
    });
    let constants = Constants::new();
    let found = strings.into_iter().filter_map(|(at, code)| {
        let text = constants.text(&code)?;
        let is_media = matches!(
            FileKind::of(&text),
            Some(FileKind::Image | FileKind::Aseprite | FileKind::Sound | FileKind::Font)
        );
        let names = match roles.get(&at) {
            Some(role) => role.filter(|role| *role != Names::Asset || FileKind::of(&text).is_some())?,
            None => (is_media && !text.contains([' ', '%', '\n']) && !text.starts_with('.'))
                .then_some(Names::Asset)?,
        };
        Some((at, names, text))
    });
    found.collect()
}
