//! Lua values as plain data: `game.state`, copies, comparisons and hashes.

use rustc_hash::FxHashMap;

use super::read::describe;
use crate::content::{Problem, State, Token};
use crate::lua::{Kind, Lua, Type, Value};
use crate::world::WorldHasher;

fn token(value: Value) -> Option<Token> {
    let whole = || value.integer().map(Token::Whole).or_else(|| value.number().map(Token::Number));
    let text = || value.with_bytes(|bytes| Token::Text(bytes.to_vec()));
    value.flag().map(Token::Flag).or_else(whole).or_else(text).or_else(|| value.plain().map(Token::Point))
}

/// How to encode a table that is referenced more than once.
#[derive(Clone, Copy, PartialEq)]
pub enum SharedTables {
    Keep,
    Duplicate,
}

struct Encoder {
    shared: SharedTables,
    tokens: Vec<Token>,
    /// The numbers of the tables so far, by their stamps.
    numbers: FxHashMap<u64, u32>,
    /// The stamps of the tables that are open, each with the key that is being encoded.
    path: Vec<(u64, Token)>,
}

impl Encoder {
    fn add(&mut self, value: Value) -> Result<(), String> {
        if self.tokens.len() > State::MAX_TOKENS {
            return Err(format!("holds more than {} values", State::MAX_TOKENS / 2));
        }
        let Some(table) = value.plain_table() else {
            self.tokens.push(token(value).ok_or_else(|| format!("is {}", describe(value)))?);
            return Ok(());
        };
        let stamp = value.stamp().unwrap_or_default();
        if self.path.iter().any(|(outer, _)| *outer == stamp) {
            return Err("contains itself".to_owned());
        }
        if self.shared == SharedTables::Keep {
            let next = self.numbers.len() as u32;
            let number = *self.numbers.entry(stamp).or_insert(next);
            if number != next {
                self.tokens.push(Token::Same(number));
                return Ok(());
            }
        }
        if self.path.len() == State::MAX_DEPTH {
            self.path.truncate(3);
            return Err(format!("nests more than {} deep", State::MAX_DEPTH));
        }
        self.tokens.push(Token::Open);
        table.try_for_each(|key, value| {
            let usable = token(key).filter(|key| !matches!(key, Token::Point(_)));
            let key = usable.ok_or_else(|| format!("has {} as a key", describe(key)))?;
            self.tokens.push(key.clone());
            self.path.push((stamp, key));
            self.add(value).inspect(|()| drop(self.path.pop()))
        })?;
        self.tokens.push(Token::Close);
        Ok(())
    }

    /// The keys that lead to the value that is being encoded, as Lua writes them.
    fn key_path(&self) -> String {
        let steps = self.path.iter().map(|(_, key)| match key {
            Token::Text(name) => format!(".{}", String::from_utf8_lossy(name)),
            Token::Whole(whole) => format!("[{whole}]"),
            Token::Number(number) => format!("[{number}]"),
            other => format!("[{}]", *other == Token::Flag(true)),
        });
        steps.collect()
    }
}

pub fn tokens_of(table: Value, shared: SharedTables) -> Result<Vec<Token>, Problem> {
    let mut encoder = Encoder { shared, tokens: Vec::new(), numbers: FxHashMap::default(), path: Vec::new() };
    match encoder.add(table) {
        Ok(()) => Ok(encoder.tokens),
        Err(why) => Err(Problem::new(format!("game.state{} {why}", encoder.key_path()))
            .advise("only numbers, strings, booleans, points and tables of those go from scene to scene.")),
    }
}

/// Encodes a table as a `State`. The result shares memory with `similar` where the two match.
pub fn state_of(table: Value, similar: &State) -> Result<State, Problem> {
    Ok(State::new(&tokens_of(table, SharedTables::Keep)?, [similar]))
}

pub fn push_state<'a>(lua: &'a Lua, state: &State) -> Value<'a> {
    push_tokens(lua, &state.tokens())
}

fn push_tokens<'a>(lua: &'a Lua, tokens: &[Token]) -> Value<'a> {
    let root = lua.push_table();
    let numbered = tokens.iter().any(|token| matches!(token, Token::Same(_))).then(|| lua.push_table());
    // The stack holds the open tables, each under the key that it will be stored at.
    let mut table = root.0.push().table().unwrap_or(root);
    let mut open = Vec::new();
    let mut count = 0;
    for token in tokens.iter().skip(1) {
        match token {
            Token::Open if open.len() < State::MAX_DEPTH => {
                open.push(std::mem::replace(&mut table, lua.push_table()));
                count += 1;
                numbered.inspect(|numbered| numbered.set_item(count, table.0));
                continue;
            }
            Token::Close if !open.is_empty() => {
                lua.truncate(table.0.index());
                table = open.pop().unwrap_or(root);
            }
            Token::Open | Token::Close => break,
            Token::Same(number) => {
                _ = lua.push_optional(numbered, |numbered| numbered.item((*number).into()))
            }
            Token::Flag(flag) => _ = lua.push_bool(*flag),
            Token::Whole(whole) => _ = lua.push_integer(*whole),
            Token::Number(number) => _ = lua.push_number(*number),
            Token::Text(text) => _ = lua.push_text(text),
            Token::Point(point) => _ = lua.push_plain(*point),
        }
        if lua.top() >= table.0.index() + 2 {
            table.set_at(lua.arg(table.0.index() + 1), lua.last());
            lua.truncate(table.0.index());
        }
    }
    lua.truncate(root.0.index());
    root.0
}

/// Pushes a copy of a table of plain data, so that no two entities share the table. Any other value is pushed
/// unchanged.
pub fn push_copy(value: Value) -> Value {
    let is_bare = value.plain_table().is_some() && value.lua.scope(|| value.metatable().is_none());
    is_bare
        .then(|| tokens_of(value, SharedTables::Duplicate).ok())
        .flatten()
        .map_or_else(|| value.push(), |tokens| push_tokens(value.lua, &tokens))
}

/// Whether two values are the same, or are equal plain data.
pub fn equal(a: Value, b: Value) -> bool {
    let with_floats = |value: Value| {
        let tokens = tokens_of(value, SharedTables::Duplicate).ok()?.into_iter();
        Some(tokens.map(|it| if let Token::Whole(whole) = it { Token::Number(whole as f64) } else { it }))
    };
    a.same_as(b) || with_floats(a).zip(with_floats(b)).is_some_and(|(a, b)| a.eq(b))
}

/// Hashes the plain data in a value. `budget` bounds the work, since tables may be huge, shared or circular.
pub fn hash(value: Value, depth: u32, budget: &mut u32, into: &mut WorldHasher) {
    *budget = budget.saturating_sub(1);
    match (token(value), value.table()) {
        (Some(Token::Flag(flag)), _) => into.integer(2 + u64::from(flag)),
        (Some(Token::Whole(whole)), _) => into.integer(whole as u64),
        (Some(Token::Number(number)), _) => into.numbers(&[number]),
        (Some(Token::Text(text)), _) => into.bytes(&text),
        (Some(Token::Point(point)), _) => into.points(&[point]),
        // Most entities have no fields of their own.
        (_, Some(table)) if depth == 0 && value.is(Kind::ENTITY) && table.is_empty() => {}
        (_, Some(table))
            if depth < 8 && *budget > 0 && (depth == 0 || !value.is(Kind::ENTITY)) && !is_weak(value) =>
        {
            let _ = table.try_for_each(|key, value| {
                for part in [key, value] {
                    hash(part, depth + 1, budget, into);
                }
                if *budget > 0 { Ok(()) } else { Err(()) }
            });
        }
        _ => into
            .integer(value.entity().map_or(value.type_of() as u64, |id| Type::Thread as u64 + id.serial())),
    }
}

fn is_weak(table: Value) -> bool {
    table.lua.scope(|| table.metatable().is_some_and(|meta| !meta.get("__mode").is_nil()))
}

/// Whether `text` can name a variable in Lua.
pub fn is_identifier(text: &str) -> bool {
    const KEYWORDS: &str = "and break do else elseif end false for function goto if in local nil not or repeat return \
        then true until while";
    text.starts_with(|letter: char| !letter.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == text)
}

/// How Lua code reads this key from a table, such as `.name` or `[2]`.
pub fn accessor(key: Value) -> String {
    key.text()
        .filter(|name| is_identifier(name))
        .map_or_else(|| format!("[{}]", brief(key, 0)), |name| format!(".{name}"))
}

/// A value in a few words, for the inspector and for tests.
pub fn brief(value: Value, depth: u32) -> String {
    match (token(value), value.plain_table()) {
        (Some(Token::Text(text)), _) => {
            format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(400)]))
        }
        (Some(Token::Point(point)), _) => format!("vec({}, {})", point.x, point.y),
        (_, Some(table)) if depth > 0 => {
            let mut parts = Vec::new();
            let whole = table.try_for_each(|key, value| {
                let listed = key.integer() == Some(parts.len() as i64 + 1);
                let name = if listed {
                    String::new()
                } else {
                    key.text().unwrap_or_else(|| format!("[{}]", brief(key, 0))) + " = "
                };
                parts.push(name + &brief(value, depth - 1));
                if parts.len() < 16 { Ok(()) } else { Err(()) }
            });
            format!("{{{}{}}}", parts.join(", "), if whole.is_ok() { "" } else { ", …" })
        }
        _ => describe(value),
    }
}
