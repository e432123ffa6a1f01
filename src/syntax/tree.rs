//! Parses a script into a syntax tree, without running it.

use full_moon::LuaVersion;
use full_moon::ast::{Ast, Call, Expression, FunctionArgs, Index, Prefix, Suffix};
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;

/// Runs `work` on the tree of a script that compiles.
pub fn with_tree<T: Send>(script: &str, work: impl FnOnce(&Ast) -> T + Send) -> T {
    // A tree is as deep as its longest chain of operators, which Lua does not limit.
    let builder = std::thread::Builder::new().stack_size((16 << 20) + 1024 * script.len().min(1 << 20));
    std::thread::scope(|scope| {
        let read = || work(full_moon::parse_fallible(script, LuaVersion::lua54()).ast());
        builder
            .spawn_scoped(scope, read)
            .expect("a thread can be started")
            .join()
            .expect("the parser does not fail")
    })
}

pub fn token_text(token: &TokenReference) -> String {
    token.token().to_string()
}

/// Returns the byte offset in the script at which a node starts.
pub fn start(node: &impl Node) -> usize {
    node.start_position().map_or(0, |position| position.bytes())
}

/// One call in a chain of calls.
pub struct ParsedCall {
    /// The text before the arguments, such as `game.go` or `guard:say`. A part that is not a name becomes `?`.
    pub name: String,
    /// The byte offset of the last part of `name`.
    pub name_at: usize,
    pub arguments: Vec<Expression>,
    /// The byte range from the start of the chain to the end of this call's arguments.
    pub bytes: std::ops::Range<usize>,
}

pub fn calls<'a>(prefix: &Prefix, suffixes: impl Iterator<Item = &'a Suffix>) -> Vec<ParsedCall> {
    let mut found = Vec::new();
    let mut name = if let Prefix::Name(name) = prefix { token_text(name) } else { "?".to_owned() };
    let mut name_at = start(prefix);
    for suffix in suffixes {
        let arguments = match suffix {
            Suffix::Call(Call::AnonymousCall(arguments)) => &**arguments,
            Suffix::Call(Call::MethodCall(call)) => {
                name += &format!(":{}", token_text(call.name()));
                name_at = start(call.name());
                call.args()
            }
            Suffix::Index(Index::Dot { name: field, .. }) => {
                name += &format!(".{}", token_text(field));
                name_at = start(field);
                continue;
            }
            _ => {
                name = "?".to_owned();
                continue;
            }
        };
        let arguments = match arguments {
            FunctionArgs::Parentheses { arguments, .. } => arguments.iter().map(without_body).collect(),
            FunctionArgs::String(text) => vec![Expression::String(text.clone())],
            FunctionArgs::TableConstructor(table) => vec![Expression::TableConstructor(table.clone())],
            _ => Vec::new(),
        };
        let bytes = start(prefix)..suffix.end_position().map_or(0, |end| end.bytes());
        found.push(ParsedCall {
            name: std::mem::replace(&mut name, "?".to_owned()),
            name_at,
            arguments,
            bytes,
        });
    }
    found
}

/// Drops the body of a function argument, because the tools do not need it and it may be long.
fn without_body(argument: &Expression) -> Expression {
    match argument {
        Expression::Function(function) => Expression::Symbol(function.function_token().clone()),
        other => other.clone(),
    }
}
