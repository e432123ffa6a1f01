//! `retake strings`: extracting the scripts' texts as a gettext template.

use std::collections::BTreeMap;
use std::path::PathBuf;

use full_moon::ast::punctuated::Pair;
use full_moon::ast::{
    Assignment, BinOp, Expression, Field, FunctionCall, Index, LocalAssignment, Prefix, Suffix,
    TableConstructor, Var, VarExpression,
};
use full_moon::node::Node;
use full_moon::tokenizer::TokenKind;
use full_moon::visitors::Visitor;

use super::{Failure, start};
use crate::content::{FileKind, Layout, Source};
use crate::script::check_syntax;
use crate::syntax::{Constants, ParsedCall, calls, start, token_text, with_tree};
use crate::system::terminal;

const HEADER: &str = r#"msgid ""
msgstr ""
"MIME-Version: 1.0\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Content-Transfer-Encoding: 8bit\n""#;

#[derive(clap::Args)]
pub struct Strings {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
}

#[derive(Default)]
struct Finder {
    /// Every value that each local has been assigned since it was last declared.
    locals: BTreeMap<String, Vec<Expression>>,
    /// The source code of each text and the text's speaker, by the text's byte offset.
    texts: BTreeMap<usize, (String, Option<String>)>,
}

/// The source code of a string literal, or of several that are concatenated.
fn constant(expression: &Expression) -> Option<String> {
    match expression {
        Expression::String(text) => Some(token_text(text)),
        Expression::BinaryOperator { lhs, binop: BinOp::TwoDots(_), rhs } => {
            Some(format!("{} .. {}", constant(lhs)?, constant(rhs)?))
        }
        _ => None,
    }
}

fn as_table(item: &Expression) -> Expression {
    let fields = [Pair::End(Field::NoKey(item.clone()))].into_iter().collect();
    Expression::TableConstructor(TableConstructor::new().with_fields(fields).into())
}

impl Finder {
    /// The expressions that `expression` may evaluate to: either side of an `or`, a local's value, or an
    /// entry of a local table.
    fn values<'a>(&'a self, expression: &'a Expression, depth: u32) -> Vec<&'a Expression> {
        let values_of = |inner| if depth < 6 { self.values(inner, depth + 1) } else { Vec::new() };
        let local =
            |name| self.locals.get(&token_text(name)).into_iter().flatten().flat_map(values_of).collect();
        match expression {
            Expression::Parentheses { expression, .. } => values_of(expression),
            Expression::BinaryOperator { binop: BinOp::And(_), rhs, .. } => values_of(rhs),
            Expression::BinaryOperator { lhs, binop: BinOp::Or(_), rhs } => {
                [values_of(lhs), values_of(rhs)].concat()
            }
            Expression::Var(Var::Name(name)) => local(name),
            Expression::Var(Var::Expression(chain)) if let Prefix::Name(name) = chain.prefix() => {
                chain.suffixes().fold(local(name), |tables, suffix| match suffix {
                    Suffix::Index(Index::Dot { name, .. }) => {
                        self.entries(tables, Some(&token_text(name)), depth)
                    }
                    Suffix::Index(_) => self.entries(tables, None, depth),
                    _ => Vec::new(),
                })
            }
            other => vec![other],
        }
    }

    /// The values that the tables have under `name`, or under any key if `name` is `None`.
    fn entries<'a>(
        &'a self,
        tables: Vec<&'a Expression>,
        name: Option<&str>,
        depth: u32,
    ) -> Vec<&'a Expression> {
        let tables = tables
            .into_iter()
            .filter_map(|it| if let Expression::TableConstructor(table) = it { Some(table) } else { None });
        let entries = tables.flat_map(|table| table.fields()).filter_map(|field| match field {
            Field::NameKey { key, value, .. } => {
                name.is_none_or(|name| name == token_text(key)).then_some(&**value)
            }
            Field::ExpressionKey { value, .. } => name.is_none().then_some(&**value),
            Field::NoKey(value) => name.is_none().then_some(value),
            _ => None,
        });
        entries.filter(|_| depth < 4).flat_map(|entry| self.values(entry, depth + 1)).collect()
    }

    fn set(&mut self, local: &str, value: Expression) {
        // Only a value that may hold a text and does not name the local is stored, so that resolving the
        // local cannot loop.
        let has_text = value.tokens().any(|token| token.token_kind() == TokenKind::StringLiteral);
        let names_itself = value.tokens().any(|token| token_text(token) == local);
        if let Some(values) = self.locals.get_mut(local).filter(|_| has_text && !names_itself) {
            values.push(value);
        }
    }

    fn add_call(&mut self, ParsedCall { name, arguments, .. }: ParsedCall) {
        let argument = |index: usize| arguments.get(index).map(|it| self.values(it, 0)).unwrap_or_default();
        // A local may stand for the function, as `local _ = dialogue.translate` does.
        let alias = self
            .locals
            .get(&name)
            .and_then(|values| values.last())
            .filter(|it| matches!(it, Expression::Var(_)))
            .map(Expression::to_string);
        let name = alias.as_ref().and_then(|it| it.split("--").next()).unwrap_or(&name).trim();
        let (owner, last) = name.rsplit_once([':', '.']).unwrap_or(("", name));
        let is_method = name[owner.len()..].starts_with(':');
        let texts = match (last, is_method) {
            ("say", true) | ("caption", false) => {
                [argument(0), self.entries(argument(1), Some("name"), 0)].concat()
            }
            ("translate", false) => argument(0),
            ("choose", false) if owner.is_empty() => self.entries(argument(0), None, 0),
            ("insert", false) if let ("table", [list, .., item]) = (owner, &arguments[..]) => {
                return self.set(list.to_string().trim(), as_table(item));
            }
            _ => return,
        };
        let speaker = (is_method && owner != "self" && !owner.contains('?')).then(|| owner.to_owned());
        let found =
            texts.into_iter().filter_map(|text| Some((start(text), (constant(text)?, speaker.clone()))));
        let found: Vec<_> = found.collect();
        self.texts.extend(found);
    }
}

impl Visitor for Finder {
    fn visit_local_assignment_end(&mut self, assignment: &LocalAssignment) {
        let mut values = assignment.expressions().iter();
        for name in assignment.names() {
            let value = values.next().filter(|value| !matches!(value, Expression::Function(_)));
            self.locals.insert(token_text(name), value.cloned().into_iter().collect());
        }
    }

    fn visit_assignment_end(&mut self, assignment: &Assignment) {
        for (target, value) in assignment.variables().iter().zip(assignment.expressions()) {
            match target {
                Var::Name(name) => self.set(&token_text(name), value.clone()),
                Var::Expression(chain)
                    if let (Prefix::Name(name), [Suffix::Index(Index::Brackets { .. })]) =
                        (chain.prefix(), &Vec::from_iter(chain.suffixes())[..]) =>
                {
                    self.set(&token_text(name), as_table(value))
                }
                _ => {}
            }
        }
    }

    fn visit_function_call(&mut self, call: &FunctionCall) {
        calls(call.prefix(), call.suffixes()).into_iter().for_each(|called| self.add_call(called));
    }

    fn visit_var_expression(&mut self, chain: &VarExpression) {
        calls(chain.prefix(), chain.suffixes()).into_iter().for_each(|called| self.add_call(called));
    }
}

/// The speakers of one text, and the places where the text occurs.
#[derive(Default)]
struct Entry {
    order: usize,
    speakers: Vec<String>,
    locations: Vec<String>,
}

fn template(entries: BTreeMap<String, Entry>) -> String {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|(_, entry)| entry.order);
    entries.into_iter().fold(HEADER.to_owned(), |all, (text, Entry { speakers, locations, .. })| {
        let speakers = speakers.iter().map(|speaker| format!("#. {speaker}\n"));
        let notes: String =
            speakers.chain(locations.iter().map(|location| format!("#: {location}\n"))).collect();
        all + &format!("\n\n{notes}msgid \"{}\"\nmsgstr \"\"", rspolib::escaping::escape(&text))
    })
}

impl Strings {
    pub(super) fn run(self) -> Result<(), Failure> {
        let folder = start::open(&self.game)?;
        let files = folder.files();
        let constants = Constants::new();
        let mut scripts = match &folder.layout {
            Layout::Folder => folder.list("scripts"),
            Layout::Script(name) => [vec![name.clone()], folder.list("scenes")].concat(),
        };
        scripts.retain(|name| FileKind::of(name) == Some(FileKind::Script));
        let mut entries = BTreeMap::<String, Entry>::new();
        for file in scripts {
            check_syntax(&file, &files)?;
            let script = files.text(&file)?;
            let texts = with_tree(&script, |tree| {
                let mut finder = Finder::default();
                finder.visit_ast(tree);
                finder.texts
            });
            let breaks: Vec<usize> = script.match_indices('\n').map(|(at, _)| at).collect();
            for (at, (code, speaker)) in texts {
                let Some(text) = constants.text(&code).filter(|text| !text.trim().is_empty()) else {
                    continue;
                };
                let order = entries.len();
                let entry = entries.entry(text).or_insert(Entry { order, ..Entry::default() });
                entry.speakers.extend(speaker.filter(|it| !entry.speakers.contains(it)));
                entry.locations.push(format!("{file}:{}", breaks.partition_point(|it| *it < at) + 1));
                entry.locations.dedup();
            }
        }
        terminal::print_line(&template(entries));
        Ok(())
    }
}
