//! Finding the numbers in a script that say where a clip's move goes and how long the clip lasts.

use std::collections::BTreeMap;
use std::ops::Range;

use full_moon::ast::{Expression, Field, FunctionCall, TableConstructor, UnOp, VarExpression};
use full_moon::node::Node;
use full_moon::visitors::Visitor;

use super::CutsceneTracks;
use crate::script::Clip;
use crate::syntax::{ParsedCall, calls, token_text, with_tree};

/// A number as it is written in the script, including any minus sign.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub bytes: Range<usize>,
    pub value: f64,
    /// What must be written before and after a number that the script does not have yet.
    pub affixes: Option<[String; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    Seconds(Number),
    Speed(Number),
}

/// The numbers of a clip that can be dragged, or the reason why they cannot be.
#[derive(Clone, Debug, PartialEq)]
pub struct Literals {
    pub points: Result<Vec<[Number; 2]>, String>,
    pub length: Result<Length, String>,
}

impl Literals {
    fn none(why: &str) -> Literals {
        Literals { points: Err(why.to_owned()), length: Err(why.to_owned()) }
    }

    /// Whether these literals can be the numbers that the clip's call was given.
    fn matches(&self, clip: &Clip) -> bool {
        let length = self.length.iter().map(|(Length::Seconds(number) | Length::Speed(number))| number);
        self.points
            .iter()
            .flatten()
            .flatten()
            .chain(length)
            .all(|number| number.affixes.is_some() || clip.numbers.contains(&number.value))
    }
}

fn number(expression: &Expression) -> Option<Number> {
    let value = match expression {
        Expression::Number(token) => token_text(token).parse().ok()?,
        Expression::UnaryOperator { unop: UnOp::Minus(_), expression } => -number(expression)?.value,
        _ => return None,
    };
    Some(Number {
        bytes: expression.start_position()?.bytes()..expression.end_position()?.bytes(),
        value,
        affixes: None,
    })
}

fn table(expression: &Expression) -> Option<&TableConstructor> {
    if let Expression::TableConstructor(table) = expression { Some(table) } else { None }
}

fn items(table: &TableConstructor) -> impl Iterator<Item = &Expression> {
    table.fields().iter().filter_map(|field| if let Field::NoKey(item) = field { Some(item) } else { None })
}

fn named<'a>(table: &'a TableConstructor, name: &str) -> Option<&'a Expression> {
    table.fields().iter().find_map(|field| match field {
        Field::NameKey { key, value, .. } if token_text(key) == name => Some(&**value),
        _ => None,
    })
}

fn point(expression: &Expression) -> Option<[Number; 2]> {
    let both = |x: Option<&Expression>, y: Option<&Expression>| Some([number(x?)?, number(y?)?]);
    if let Expression::FunctionCall(call) = expression {
        let [ParsedCall { name, arguments, .. }] = &calls(call.prefix(), call.suffixes())[..] else {
            return None;
        };
        return both(arguments.first(), arguments.get(1)).filter(|_| name == "vec");
    }
    let table = table(expression)?;
    both(items(table).next(), items(table).nth(1)).or_else(|| both(named(table, "x"), named(table, "y")))
}

fn computed_message(expression: &Expression, suggestion: &str) -> String {
    let code = expression.to_string();
    let code: String = code.split("--").next().unwrap_or_default().trim().chars().take(40).collect();
    format!("`{code}` is worked out as the script runs. Write {suggestion} there to drag it.")
}

fn points(kind: &str, arguments: &[Expression]) -> Result<Vec<[Number; 2]>, String> {
    let first = arguments.first().ok_or_else(String::new)?;
    let each = |item| point(item).ok_or_else(|| computed_message(item, "{ x, y } in numbers"));
    match table(first).filter(|_| kind == "follow") {
        Some(list) => items(list).map(each).collect(),
        None => Ok(vec![each(first)?]),
    }
}

/// Returns where a line's option `duration` would be written, given the bytes at which the called name and the
/// whole call end.
fn new_duration(arguments: &[Expression], (name_end, call_end): (usize, usize)) -> Option<Number> {
    let bytes_of = |node: &Expression| Some(node.start_position()?.bytes()..node.end_position()?.bytes());
    let (bytes, before, after) = match arguments {
        [text @ Expression::String(literal)] if bytes_of(text)?.end == call_end => {
            (name_end..call_end, format!("({}, {{ duration = ", token_text(literal)), " })")
        }
        [text] => (bytes_of(text)?.end..bytes_of(text)?.end, ", { duration = ".to_owned(), " }"),
        [_, options] if table(options)?.fields().is_empty() => {
            (bytes_of(options)?, "{ duration = ".to_owned(), " }")
        }
        [_, options] => {
            (bytes_of(options)?.start + 1..bytes_of(options)?.start + 1, " duration = ".to_owned(), ",")
        }
        _ => return None,
    };
    Some(Number { bytes, value: 0.0, affixes: Some([before, after.to_owned()]) })
}

fn length(kind: &str, arguments: &[Expression], call: (usize, usize)) -> Result<Length, String> {
    let seconds =
        |given| number(given).map(Length::Seconds).ok_or_else(|| computed_message(given, "a number"));
    let options = match kind {
        "wait" => {
            return arguments
                .iter()
                .find(|it| number(it).is_some())
                .or(arguments.first())
                .map_or(Err(String::new()), seconds);
        }
        "freeze" | "start_freeze" => return seconds(arguments.first().ok_or_else(String::new)?),
        "fade" | "shake" | "start_flash" | "start_squash" => {
            return seconds(arguments.get(1).ok_or("It has the usual length. Give it seconds to drag it.")?);
        }
        "sound" | "animate" => return Err("It lasts as long as its file says.".to_owned()),
        "tween" => arguments.get(2),
        _ => arguments.get(1),
    };
    if let Some(options) = options.filter(|options| table(options).is_none()) {
        return Err(computed_message(options, "the options"));
    }
    let option = |name| named(table(options?)?, name);
    match (option(if kind == "music" { "fade" } else { "duration" }), option("speed")) {
        (Some(Expression::Symbol(_)), _) => Err("It waits for the player.".to_owned()),
        (Some(given), _) => seconds(given),
        (None, Some(given)) => {
            number(given).map(Length::Speed).ok_or_else(|| computed_message(given, "a number"))
        }
        (None, None) if let ("say" | "caption", Some(new)) = (kind, new_duration(arguments, call)) => {
            Ok(Length::Seconds(new))
        }
        (None, None) => Err(match kind {
            "walk_to" | "chase" | "flee" | "wander" | "trail" => {
                "Its way sets its length. Give it { speed = 100 } to drag it."
            }
            "travel_to" | "rewind" => "Its way sets its length.",
            "music" => "It has the usual fade. Give it { fade = 2 } to drag it.",
            _ => "Give it { duration = 2 } to drag its end.",
        }
        .to_owned()),
    }
}

/// A script's calls by the last part of their names, each with its byte range.
#[derive(Default)]
struct Calls(BTreeMap<String, Vec<(Range<usize>, Literals)>>);

impl Calls {
    fn add(&mut self, found: Vec<ParsedCall>) {
        for ParsedCall { name, name_at, arguments, bytes } in found {
            let kind = name
                .rsplit([':', '.'])
                .next()
                .map(|it| if it == "race" { "wait" } else { it })
                .unwrap_or_default();
            let is_move = name.contains(':') && kind != "say";
            let points = if is_move { points(kind, &arguments) } else { Err(String::new()) };
            if name.contains(':') && kind == "wait" {
                continue;
            }
            let length = length(kind, &arguments, (name_at + kind.len(), bytes.end));
            self.0.entry(kind.to_owned()).or_default().push((bytes, Literals { points, length }));
        }
    }
}

impl Visitor for Calls {
    fn visit_function_call(&mut self, call: &FunctionCall) {
        self.add(calls(call.prefix(), call.suffixes()));
    }

    fn visit_var_expression(&mut self, chain: &VarExpression) {
        self.add(calls(chain.prefix(), chain.suffixes()));
    }
}

impl CutsceneTracks {
    /// The literals of each clip, in the order of `clips`.
    pub fn literals(&self) -> Vec<Literals> {
        let mut scripts = BTreeMap::new();
        let mut seen = BTreeMap::new();
        let of_clip = |clip: &Clip| {
            let site = clip.call_site.as_ref()?;
            let (calls, line_starts) = scripts.entry(site.file.clone()).or_insert_with(|| {
                let script = self.files.text(&site.file).unwrap_or_default();
                let calls = with_tree(&script, |tree| {
                    let mut calls = Calls::default();
                    calls.visit_ast(tree);
                    calls
                });
                (calls, Vec::from_iter(script.match_indices('\n').map(|(at, _)| at + 1)))
            });
            let line_of = |byte: usize| line_starts.partition_point(|start| *start <= byte) as u32 + 1;
            let is_here =
                |bytes: &Range<usize>| (line_of(bytes.start)..=line_of(bytes.end)).contains(&site.line);
            let mut found: Vec<_> = calls
                .0
                .get(clip.kind)?
                .iter()
                .filter(|(bytes, it)| is_here(bytes) && it.matches(clip))
                .collect();
            found.sort_by_key(|(bytes, _)| bytes.end);
            // Matching calls on one line are assigned to their clips in order.
            let use_count = seen
                .entry((site.file.clone(), found.first()?.0.start))
                .and_modify(|use_count| *use_count += 1)
                .or_insert(0);
            let mut literals = found[*use_count % found.len()].1.clone();
            if let Ok(Length::Seconds(number @ Number { affixes: Some(_), .. })) = &mut literals.length {
                number.value = ((clip.to() - clip.from) * 20.0).round() / 20.0;
                if clip.site != clip.call_site {
                    literals.length =
                        Err("A helper says this line, so a duration there would change all of its lines."
                            .to_owned());
                }
            }
            Some(literals)
        };
        let elsewhere =
            || Literals::none("Another function makes this call, so its line has no numbers to drag.");
        self.clips.iter().map(of_clip).map(|found| found.unwrap_or_else(elsewhere)).collect()
    }
}
