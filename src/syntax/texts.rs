//! Finds the texts that a game shows or translates, following them through variables, tables, modules and the
//! game's own functions.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use full_moon::visitors::Visitor;

use super::flow::{Call, Flow, FlowReader, Function, Value};
use super::{Constants, with_tree};
use crate::content::Files;

/// How many variables and fields, and how many functions, a text is followed through.
const MAX_VALUE_DEPTH: u32 = 16;
const MAX_CALL_DEPTH: usize = 6;
/// The limit on the work for one call, because values that refer to each other could otherwise take for ever.
const MAX_STEPS: u32 = 500_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TextKind {
    /// A line of speech, or a caption.
    Line,
    Option,
    /// A name, or a text for `dialogue.translate`.
    Other,
}

/// One place where a script has a text.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct FoundText {
    pub file: String,
    pub at: usize,
    pub line: usize,
    pub text: String,
    pub context: Option<String>,
    pub plural: Option<String>,
    pub kind: TextKind,
    pub id: Option<String>,
    /// Whether the line names a voice of its own.
    pub has_voice: bool,
    /// The variable that says the line, and the line's option `name`.
    pub speaker: Option<String>,
    pub name: Option<String>,
}

/// The arguments of the calls that are being followed, by parameter. Each is read in its caller's bindings.
#[derive(Default)]
struct Bindings<'a> {
    arguments: BTreeMap<usize, Vec<&'a Value>>,
    caller: Option<Rc<Bindings<'a>>>,
    depth: usize,
}

type Bound<'a> = (&'a Value, Rc<Bindings<'a>>);

struct Finder<'a> {
    flow: &'a Flow,
    scripts: &'a [String],
    files: &'a Files,
    constants: Constants,
    steps_left: Cell<u32>,
    /// For each call, the functions that it may call.
    callees: Vec<Vec<&'a Function>>,
    /// The calls that may lead to a text being shown.
    leads_to_text: BTreeSet<usize>,
    found: BTreeSet<FoundText>,
}

impl<'a> Finder<'a> {
    /// Returns the texts, tables and functions that a value may be.
    fn resolve(&self, (value, bindings): Bound<'a>, depth: u32) -> Vec<Bound<'a>> {
        if depth > MAX_VALUE_DEPTH || self.steps_left.replace(self.steps_left.get().saturating_sub(1)) == 0 {
            return Vec::new();
        }
        let all = |values: &mut dyn Iterator<Item = &'a Value>, bindings: &Rc<Bindings<'a>>| {
            values.flat_map(|value| self.resolve((value, bindings.clone()), depth + 1)).collect::<Vec<_>>()
        };
        match value {
            Value::AnyOf(values) => all(&mut values.iter(), &bindings),
            Value::Variable(variable) => {
                let given = argument_for(*variable, &bindings)
                    .map(|(values, caller)| all(&mut values.iter().copied(), caller));
                [given.unwrap_or_default(), all(&mut self.flow.variables[*variable].values.iter(), &bindings)]
                    .concat()
            }
            Value::Field(table, name) => {
                let tables = self.resolve((table, bindings), depth + 1);
                self.fields(&tables, |key| name.is_none() || key == name.as_deref(), depth)
            }
            Value::Module(name) => {
                let names = self.resolve((name, bindings.clone()), depth + 1);
                let files = self
                    .first_text(&names)
                    .and_then(|name| self.files.module_files(&name).ok())
                    .unwrap_or_default();
                let script = self.scripts.iter().position(|script| files.contains(script));
                all(&mut script.and_then(|script| self.flow.returns.get(&script)).into_iter(), &bindings)
            }
            Value::Text { .. } | Value::Table(_) | Value::Function(..) => vec![(value, bindings)],
        }
    }

    fn fields(
        &self,
        tables: &[Bound<'a>],
        is_wanted: impl Fn(Option<&str>) -> bool,
        depth: u32,
    ) -> Vec<Bound<'a>> {
        let mut found = Vec::new();
        for (table, bindings) in tables {
            let Value::Table(fields) = table else { continue };
            for (_, value) in fields.iter().filter(|(key, _)| is_wanted(key.as_deref())) {
                found.extend(self.resolve((value, bindings.clone()), depth + 1));
            }
        }
        found
    }

    fn option(&self, tables: &[Bound<'a>], name: &str) -> Vec<Bound<'a>> {
        self.fields(tables, |key| key == Some(name), 0)
    }

    fn first_text(&self, values: &[Bound]) -> Option<String> {
        values.iter().find_map(|(value, _)| {
            if let Value::Text { code, .. } = value { self.constants.text(code) } else { None }
        })
    }

    /// Returns the name of Retake's own function that a call is, if it takes texts. A local may stand for the
    /// function, as in `local _ = dialogue.translate`.
    fn text_function(&self, call: &'a Call) -> Option<&'a str> {
        let (owner, last) = call.name.rsplit_once([':', '.']).unwrap_or(("", &call.name));
        let name = match &call.callee {
            Value::Variable(variable)
                if let [Value::Field(_, Some(name))] = &self.flow.variables[*variable].values[..] =>
            {
                name
            }
            _ => last,
        };
        let is_method = call.name.contains(':');
        match name {
            "say" => is_method || (call.arguments.len() > 1 && !owner.is_empty()),
            "caption" | "translate" => !is_method,
            "choose" => owner.is_empty(),
            _ => false,
        }
        .then_some(name)
    }

    /// Works out `callees` and `leads_to_text`.
    fn link(&mut self) {
        let flow = self.flow;
        for call in &flow.calls {
            self.steps_left.set(MAX_STEPS / 100);
            let known = self.resolve((&call.callee, Rc::default()), 0).into_iter().filter_map(
                |(value, _)| match value {
                    Value::Function(script, at) => flow.functions.get(&(*script, *at)),
                    _ => None,
                },
            );
            let mut callees: Vec<&Function> = known.collect();
            // An object's methods usually come from a metatable, so they are found by name.
            if let Some((_, method)) = call.name.rsplit_once(':').filter(|_| callees.is_empty()) {
                callees.extend(
                    flow.functions.values().filter(|function| function.name.as_deref() == Some(method)),
                );
            }
            self.callees.push(callees);
        }
        self.leads_to_text =
            (0..flow.calls.len()).filter(|index| self.text_function(&flow.calls[*index]).is_some()).collect();
        for _ in 0..MAX_CALL_DEPTH {
            let leads_on =
                |function: &&Function| self.leads_to_text.range(function.calls.clone()).next().is_some();
            let more: Vec<usize> =
                (0..flow.calls.len()).filter(|index| self.callees[*index].iter().any(leads_on)).collect();
            self.leads_to_text.extend(more);
        }
    }

    /// Adds each text, with what the tables in `options` say about it.
    fn add(&mut self, texts: &[Bound<'a>], options: &[Bound<'a>], kind: TextKind, speaker: Option<&str>) {
        let [context, plural, id, voice, name] = ["context", "plural", "id", "voice", "name"]
            .map(|name| self.first_text(&self.option(options, name)));
        for (value, _) in texts {
            if let Value::Text { code, script, at } = value
                && let Some(text) = self.constants.text(code).filter(|text| !text.trim().is_empty())
            {
                self.found.insert(FoundText {
                    file: self.scripts[*script].clone(),
                    at: *at,
                    line: 0,
                    text,
                    context: context.clone(),
                    plural: plural.clone(),
                    kind,
                    id: id.clone(),
                    has_voice: voice.is_some(),
                    speaker: speaker.map(str::to_owned),
                    name: name.clone(),
                });
            }
        }
    }

    /// Returns the name of the variable that a value comes from, in the outermost caller.
    fn name_of(&self, value: &'a Value, bindings: &Rc<Bindings<'a>>) -> Option<&'a str> {
        match value {
            Value::Variable(variable) => match argument_for(*variable, bindings) {
                Some((given, caller)) => self.name_of(given.first()?, caller),
                None => Some(&self.flow.variables[*variable].name[..])
                    .filter(|name| !["self", "?"].contains(name)),
            },
            Value::Field(_, name) => name.as_deref(),
            _ => None,
        }
    }

    fn follow(&mut self, index: usize, bindings: &Rc<Bindings<'a>>) {
        let call = &self.flow.calls[index];
        // `...` stands for all the arguments from its position on, and any of them may be the text or the options.
        let rest = call
            .arguments
            .last()
            .filter(|last| matches!(last, Value::Variable(it) if self.flow.variables[*it].name == "..."));
        let argument = |position: usize| {
            call.arguments
                .get(position)
                .or(rest)
                .map_or(Vec::new(), |it| self.resolve((it, bindings.clone()), 0))
        };
        match self.text_function(call) {
            Some("translate") => self.add(&argument(0), &argument(2), TextKind::Other, None),
            Some("choose") => {
                for option in self.fields(&argument(0), |key| key.is_none(), 0).chunks(1) {
                    self.add(
                        &[option, &self.fields(option, |key| key.is_none(), 0)].concat(),
                        option,
                        TextKind::Option,
                        None,
                    );
                }
            }
            Some(function) => {
                let first = usize::from(function == "say");
                let speaker = call.arguments[..first].first().and_then(|it| self.name_of(it, bindings));
                let (texts, options) = (argument(first), argument(first + 1));
                self.add(&texts, &options, TextKind::Line, speaker);
                self.add(&self.option(&options, "name"), &[], TextKind::Other, speaker);
            }
            None => {}
        }
        for function in self.callees[index].clone().into_iter().filter(|_| bindings.depth < MAX_CALL_DEPTH) {
            let arguments = function.parameters.iter().enumerate().map(|(position, parameter)| {
                let count = if self.flow.variables[*parameter].name == "..." { usize::MAX } else { 1 };
                (*parameter, call.arguments.iter().skip(position).take(count).collect())
            });
            let inner = Rc::new(Bindings {
                arguments: arguments.collect(),
                caller: Some(bindings.clone()),
                depth: bindings.depth + 1,
            });
            for index in Vec::from_iter(self.leads_to_text.range(function.calls.clone()).copied()) {
                if self.steps_left.replace(self.steps_left.get().saturating_sub(1)) > 0 {
                    self.follow(index, &inner);
                }
            }
        }
    }
}

/// Returns what a parameter has been given, and the bindings to read that in.
fn argument_for<'a, 'b>(
    variable: usize,
    bindings: &'b Bindings<'a>,
) -> Option<(&'b [&'a Value], &'b Rc<Bindings<'a>>)> {
    let caller = bindings.caller.as_ref()?;
    bindings
        .arguments
        .get(&variable)
        .map(|values| (&values[..], caller))
        .or_else(|| argument_for(variable, caller))
}

/// Returns the texts in the order of the scripts, all of which must compile.
pub fn find_texts(scripts: &[String], files: &Files) -> Vec<FoundText> {
    let mut flow = Flow::default();
    let mut line_breaks = BTreeMap::new();
    for (index, file) in scripts.iter().enumerate() {
        let script = files.text(file).unwrap_or_default();
        with_tree(&script, |tree| FlowReader::new(&mut flow, index).visit_ast(tree));
        line_breaks.insert(file, Vec::from_iter(script.match_indices('\n').map(|(at, _)| at)));
    }
    let mut finder = Finder {
        flow: &flow,
        scripts,
        files,
        constants: Constants::new(),
        steps_left: Cell::new(0),
        callees: Vec::new(),
        leads_to_text: BTreeSet::new(),
        found: BTreeSet::new(),
    };
    finder.link();
    for index in finder.leads_to_text.clone() {
        finder.steps_left.set(MAX_STEPS);
        finder.follow(index, &Rc::default());
    }
    let with_line = |found: FoundText| FoundText {
        line: line_breaks[&found.file].partition_point(|at| *at < found.at) + 1,
        ..found
    };
    finder.found.into_iter().map(with_line).collect()
}
