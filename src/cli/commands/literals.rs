//! Finding the string literals that name an asset, a module or a scene, so that `check` can verify them
//! without running the code.

use std::collections::BTreeMap;

use full_moon::ast::{BinOp, Expression, Field, FunctionCall, Prefix, VarExpression};
use full_moon::node::Node;
use full_moon::tokenizer::Token;
use full_moon::visitors::Visitor;

use crate::content::FileKind;
use crate::syntax::{Constants, ParsedCall, calls, start, token_text, with_tree};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NameKind {
    Asset,
    Path,
    Module,
    Scene,
}

/// Both maps are keyed by the byte offset of a string.
#[derive(Default)]
struct Finder {
    strings: BTreeMap<usize, String>,
    /// What each string names, judging by the code around it. A part of a longer string names nothing.
    roles: BTreeMap<usize, Option<NameKind>>,
}

impl Finder {
    fn set_role(&mut self, value: &Expression, role: Option<NameKind>) {
        if let Expression::String(text) = value {
            self.roles.insert(start(text), role);
        }
    }

    fn add_calls(&mut self, calls: Vec<ParsedCall>) {
        for ParsedCall { name, arguments, .. } in calls {
            let role = match &name[..] {
                "require" => NameKind::Module,
                "game.go" => NameKind::Scene,
                "path.load" => NameKind::Path,
                "sound" | "game.music" | "load_map" => NameKind::Asset,
                _ => continue,
            };
            arguments.iter().take(1).for_each(|first| self.set_role(first, Some(role)));
        }
    }
}

impl Visitor for Finder {
    fn visit_string_literal(&mut self, token: &Token) {
        self.strings.insert(token.start_position().bytes(), token.to_string());
    }

    fn visit_function_call(&mut self, call: &FunctionCall) {
        self.add_calls(calls(call.prefix(), call.suffixes()));
    }

    fn visit_var_expression(&mut self, chain: &VarExpression) {
        self.add_calls(calls(chain.prefix(), chain.suffixes()));
    }

    fn visit_field(&mut self, field: &Field) {
        if let Field::NameKey { key, value, .. } = field
            && matches!(&token_text(key)[..], "sprite" | "font" | "image" | "portrait")
        {
            self.set_role(value, Some(NameKind::Asset));
        }
    }

    fn visit_assignment(&mut self, assignment: &full_moon::ast::Assignment) {
        for (target, value) in assignment.variables().iter().zip(assignment.expressions()) {
            if target.to_string().trim().ends_with(".sprite") {
                self.set_role(value, Some(NameKind::Asset));
            }
        }
    }

    fn visit_expression(&mut self, expression: &Expression) {
        if let Expression::BinaryOperator { lhs, binop: BinOp::TwoDots(_), rhs } = expression {
            self.set_role(lhs, None);
            self.set_role(rhs, None);
        }
    }

    fn visit_prefix(&mut self, prefix: &Prefix) {
        if let Prefix::Expression(outer) = prefix
            && let Expression::Parentheses { expression, .. } = &**outer
        {
            self.set_role(expression, None);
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
    let constants = Constants::new();
    let is_string = |word: &&String| word.len() > 1 && word.starts_with(['"', '\'', '[']);
    words(script).iter().filter(is_string).filter_map(|code| constants.text(code)).collect()
}

/// Whether these scripts may call `game.save`, also through another name for `game`.
pub fn may_save<'a>(scripts: impl Iterator<Item = &'a str>) -> bool {
    let mut aliases_game = false;
    let mut names_save = false;
    for script in scripts {
        let words = [words(script), vec![String::new(); 2]].concat();
        for [first, second, third] in words.array_windows() {
            match (&first[..], &second[..], &third[..]) {
                ("game", ".", "save") => return true,
                ("game", ".", _) => {}
                ("game", ..) => aliases_game = true,
                (".", "save", _) | ("\"save\"" | "'save'", ..) => names_save = true,
                _ => {}
            }
        }
    }
    aliases_game && names_save
}

/// Returns each such string with its byte offset, and the kind of thing that it names.
pub fn find(script: &str) -> Vec<(usize, NameKind, String)> {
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
        let kind = match roles.get(&at) {
            Some(role) => role.filter(|role| *role != NameKind::Asset || FileKind::of(&text).is_some())?,
            None => (is_media && !text.contains([' ', '%', '\n']) && !text.starts_with('.'))
                .then_some(NameKind::Asset)?,
        };
        Some((at, kind, text))
    });
    found.collect()
}
