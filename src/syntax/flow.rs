//! Reduces a script to its calls, and to the strings, tables and functions that may flow into them.

use std::collections::BTreeMap;

use full_moon::ast::{
    Assignment, BinOp, Expression, Field, FunctionBody, FunctionCall, FunctionDeclaration, GenericFor, Index,
    LocalAssignment, LocalFunction, Parameter, Prefix, Return, Suffix, Var, VarExpression,
};
use full_moon::visitors::Visitor;

use super::{ParsedCall, calls, start, token_text};

/// What an expression may be. Anything else, such as a number, is left out.
#[derive(Clone)]
pub enum Value {
    /// The code of one or more string literals, with its script's index and its byte offset.
    Text {
        code: String,
        script: usize,
        at: usize,
    },
    /// The fields, each with its name if it has one.
    Table(Vec<(Option<String>, Value)>),
    /// An index into `Flow::variables`.
    Variable(usize),
    /// A table's field of this name, or any of its fields.
    Field(Box<Value>, Option<String>),
    /// The byte offset of a function's body, with its script's index.
    Function(usize, usize),
    /// What `require` returns for a name.
    Module(Box<Value>),
    AnyOf(Vec<Value>),
}

const NOTHING: Value = Value::AnyOf(Vec::new());

#[derive(Default)]
pub struct Variable {
    pub name: String,
    /// Every value that the variable is ever given.
    pub values: Vec<Value>,
}

pub struct Call {
    /// As it is written, such as `guard:say`.
    pub name: String,
    pub callee: Value,
    /// A method's first argument is the value that it is called on.
    pub arguments: Vec<Value>,
}

#[derive(Default)]
pub struct Function {
    /// The last part of the name that it is declared with.
    pub name: Option<String>,
    /// Indices into `Flow::variables`, with `self` first for a method.
    pub parameters: Vec<usize>,
    /// The indices of its calls, including those of the functions inside it.
    pub calls: std::ops::Range<usize>,
}

/// What all of a game's scripts add up to.
#[derive(Default)]
pub struct Flow {
    pub variables: Vec<Variable>,
    pub calls: Vec<Call>,
    pub functions: BTreeMap<(usize, usize), Function>,
    /// What each script's top level returns.
    pub returns: BTreeMap<usize, Value>,
    globals: BTreeMap<String, usize>,
}

/// Adds one script to a flow. Blocks are ignored, so a local lasts to the end of its function.
pub struct FlowReader<'a> {
    flow: &'a mut Flow,
    script: usize,
    /// For each function that is being read, its locals by name.
    scopes: Vec<BTreeMap<String, usize>>,
    /// The name of the function whose body comes next, and whether it is a method.
    declared: Option<(String, bool)>,
}

fn constant(expression: &Expression) -> Option<String> {
    match expression {
        Expression::String(text) => Some(token_text(text)),
        Expression::BinaryOperator { lhs, binop: BinOp::TwoDots(_), rhs } => {
            Some(format!("{} .. {}", constant(lhs)?, constant(rhs)?))
        }
        _ => None,
    }
}

fn field_of(table: Value, name: Option<String>) -> Value {
    Value::Field(Box::new(table), name)
}

impl<'a> FlowReader<'a> {
    pub fn new(flow: &'a mut Flow, script: usize) -> FlowReader<'a> {
        FlowReader { flow, script, scopes: vec![BTreeMap::new()], declared: None }
    }

    fn add_variable(&mut self, name: &str, values: Vec<Value>) -> usize {
        self.flow.variables.push(Variable { name: name.to_owned(), values });
        self.flow.variables.len() - 1
    }

    fn declare(&mut self, name: &str, values: Vec<Value>) -> usize {
        let variable = self.add_variable(name, values);
        self.scopes.last_mut().map(|scope| scope.insert(name.to_owned(), variable));
        variable
    }

    fn variable(&mut self, name: &str) -> usize {
        let known =
            self.scopes.iter().rev().chain([&self.flow.globals]).find_map(|scope| scope.get(name).copied());
        known.unwrap_or_else(|| {
            let global = self.add_variable(name, Vec::new());
            self.flow.globals.insert(name.to_owned(), global);
            global
        })
    }

    /// Gives a value to a variable, or to a field that the names in `path` lead to from that variable.
    fn assign(&mut self, name: &str, path: Vec<Option<String>>, value: Value) {
        let variable = self.variable(name);
        let value = path.into_iter().rfold(value, |inner, key| Value::Table(vec![(key, inner)]));
        self.flow.variables[variable].values.push(value);
    }

    fn path(&mut self, name: &str) -> Value {
        let mut parts = name.split(['.', ':']);
        let root = Value::Variable(self.variable(parts.next().unwrap_or_default()));
        parts.fold(root, |table, part| field_of(table, Some(part.to_owned())))
    }

    fn chain<'b>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'b Suffix>) -> Value {
        let root = match prefix {
            Prefix::Name(name) => Value::Variable(self.variable(&token_text(name))),
            Prefix::Expression(inner) => self.value(inner),
            _ => NOTHING,
        };
        suffixes.fold(root, |table, suffix| match suffix {
            Suffix::Index(index) => field_of(table, key_of(index)),
            _ => NOTHING,
        })
    }

    fn value(&mut self, expression: &Expression) -> Value {
        if let Some(code) = constant(expression) {
            return Value::Text { code, script: self.script, at: start(expression) };
        }
        match expression {
            Expression::Parentheses { expression, .. } => self.value(expression),
            Expression::BinaryOperator { binop: BinOp::And(_), rhs, .. } => self.value(rhs),
            Expression::BinaryOperator { lhs, binop: BinOp::Or(_), rhs } => {
                Value::AnyOf(vec![self.value(lhs), self.value(rhs)])
            }
            Expression::Var(Var::Name(name)) => Value::Variable(self.variable(&token_text(name))),
            Expression::Var(Var::Expression(chain)) => self.chain(chain.prefix(), chain.suffixes()),
            Expression::Symbol(symbol) if token_text(symbol) == "..." => {
                Value::Variable(self.variable("..."))
            }
            Expression::Function(function) => Value::Function(self.script, start(function.body())),
            Expression::TableConstructor(table) => {
                let fields = table.fields().iter().filter_map(|field| match field {
                    Field::NameKey { key, value, .. } => Some((Some(token_text(key)), self.value(value))),
                    Field::ExpressionKey { value, .. } => Some((None, self.value(value))),
                    Field::NoKey(value) => Some((None, self.value(value))),
                    _ => None,
                });
                Value::Table(fields.collect())
            }
            Expression::FunctionCall(call) => match &calls(call.prefix(), call.suffixes())[..] {
                [ParsedCall { name, arguments, .. }] if let Some(first) = arguments.first() => {
                    match &name[..] {
                        "require" => Value::Module(Box::new(self.value(first))),
                        "ipairs" | "pairs" | "table.unpack" | "unpack" => field_of(self.value(first), None),
                        _ => NOTHING,
                    }
                }
                _ => NOTHING,
            },
            _ => NOTHING,
        }
    }

    fn add_calls(&mut self, found: Vec<ParsedCall>) {
        for ParsedCall { name, arguments, .. } in found {
            let owner = name.rsplit_once(':').map(|(owner, _)| self.path(owner));
            let values: Vec<Value> =
                owner.into_iter().chain(arguments.iter().map(|it| self.value(it))).collect();
            if let ("table.insert", [Expression::Var(Var::Name(list)), _, ..]) = (&name[..], &arguments[..]) {
                self.assign(&token_text(list), vec![None], values[values.len() - 1].clone());
            }
            let callee = self.path(&name);
            self.flow.calls.push(Call { name, callee, arguments: values });
        }
    }
}

fn key_of(index: &Index) -> Option<String> {
    if let Index::Dot { name, .. } = index { Some(token_text(name)) } else { None }
}

impl Visitor for FlowReader<'_> {
    fn visit_local_assignment_end(&mut self, assignment: &LocalAssignment) {
        let mut values = Vec::from_iter(assignment.expressions().iter().map(|it| self.value(it))).into_iter();
        for name in assignment.names() {
            self.declare(&token_text(name), Vec::from_iter(values.next()));
        }
    }

    fn visit_assignment_end(&mut self, assignment: &Assignment) {
        for (target, value) in assignment.variables().iter().zip(assignment.expressions()) {
            let value = self.value(value);
            match target {
                Var::Name(name) => self.assign(&token_text(name), Vec::new(), value),
                Var::Expression(chain) if let Prefix::Name(name) = chain.prefix() => {
                    let keys = chain
                        .suffixes()
                        .map(|it| if let Suffix::Index(index) = it { key_of(index) } else { None });
                    self.assign(&token_text(name), keys.collect(), value);
                }
                _ => {}
            }
        }
    }

    fn visit_generic_for(&mut self, each: &GenericFor) {
        let items = Vec::from_iter(each.expressions().iter().take(1).map(|it| self.value(it)));
        for (position, name) in each.names().iter().enumerate() {
            self.declare(&token_text(name), if position == 1 { items.clone() } else { Vec::new() });
        }
    }

    fn visit_local_function(&mut self, function: &LocalFunction) {
        self.declare(
            &token_text(function.name()),
            vec![Value::Function(self.script, start(function.body()))],
        );
    }

    fn visit_function_declaration(&mut self, function: &FunctionDeclaration) {
        let method = function.name().method_name();
        let names: Vec<String> = function.name().names().iter().chain(method).map(token_text).collect();
        let path = names[1..].iter().cloned().map(Some).collect();
        self.assign(&names[0], path, Value::Function(self.script, start(function.body())));
        self.declared = names.last().map(|name| (name.clone(), method.is_some()));
    }

    fn visit_function_body(&mut self, body: &FunctionBody) {
        let (name, is_method) = self.declared.take().unzip();
        let written = body.parameters().iter().map(|parameter| match parameter {
            Parameter::Name(name) => token_text(name),
            _ => "...".to_owned(),
        });
        self.scopes.push(BTreeMap::new());
        let names = (is_method == Some(true)).then(|| "self".to_owned()).into_iter().chain(written);
        let parameters = names.map(|name| self.declare(&name, Vec::new())).collect();
        let first = self.flow.calls.len();
        self.flow
            .functions
            .insert((self.script, start(body)), Function { name, parameters, calls: first..first });
    }

    fn visit_function_body_end(&mut self, body: &FunctionBody) {
        self.scopes.pop();
        let end = self.flow.calls.len();
        self.flow.functions.entry((self.script, start(body))).and_modify(|function| function.calls.end = end);
    }

    fn visit_return_end(&mut self, statement: &Return) {
        if let (1, Some(first)) = (self.scopes.len(), statement.returns().iter().next()) {
            let value = self.value(first);
            self.flow.returns.insert(self.script, value);
        }
    }

    fn visit_function_call(&mut self, call: &FunctionCall) {
        self.add_calls(calls(call.prefix(), call.suffixes()));
    }

    fn visit_var_expression(&mut self, chain: &VarExpression) {
        self.add_calls(calls(chain.prefix(), chain.suffixes()));
    }
}
