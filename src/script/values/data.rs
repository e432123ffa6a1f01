//! Lua values as plain data: `game.state`, copies, comparisons and hashes.

use super::read::describe;
use crate::content::{Problem, State, Token};
use crate::lua::{Kind, Lua, Type, Value};
use crate::world::Fingerprint;

fn token(value: Value) -> Option<Token> {
    let whole = || value.integer().map(Token::Whole).or_else(|| value.number().map(Token::Number));
    let text = || value.with_bytes(|bytes| Token::Text(bytes.to_vec()));
    value.flag().map(Token::Flag).or_else(whole).or_else(text).or_else(|| value.plain().map(Token::Point))
}

pub fn state_of(table: Value) -> Result<State, Problem> {
    fn add(value: Value, path: &mut Vec<(u64, String)>, state: &mut State) -> Result<(), String> {
        if state.0.len() > State::MOST_TOKENS {
            return Err(format!("holds more than {} values", State::MOST_TOKENS / 2));
        }
        let Some(table) = value.plain_table() else {
            return token(value)
                .map(|token| state.0.push(token))
                .ok_or_else(|| format!("is {}", describe(value)));
        };
        let stamp = value.stamp().unwrap_or_default();
        if path.iter().any(|(outer, _)| *outer == stamp) {
            return Err("contains itself".to_owned());
        }
        if path.len() == State::DEEPEST {
            path.truncate(3);
            return Err(format!("nests more than {} deep", State::DEEPEST));
        }
        state.0.push(Token::Open);
        table.each(|key, value| {
            state.0.push(
                token(key)
                    .filter(|key| !matches!(key, Token::Point(_)))
                    .ok_or_else(|| format!("has {} as a key", describe(key)))?,
            );
            path.push((
                stamp,
                key.text().map_or_else(|| format!("[{}]", describe(key)), |name| format!(".{name}")),
            ));
            add(value, path, state).inspect(|()| drop(path.pop()))
        })?;
        state.0.push(Token::Close);
        Ok(())
    }
    let (mut state, mut path) = (State::default(), Vec::new());
    add(table, &mut path, &mut state).map(|()| state).map_err(|why| {
        Problem::new(format!(
            "game.state{} {why}",
            path.iter().map(|(_, step)| &step[..]).collect::<String>()
        ))
        .advise("only numbers, strings, booleans, points and tables of those go from scene to scene.")
    })
}

pub fn push_state<'a>(lua: &'a Lua, state: &State) -> Value<'a> {
    // The stack holds the open tables, each under the key that it will be stored at.
    let (root, mut open) = (lua.push_table(), Vec::new());
    let mut table = root;
    for token in state.0.iter().skip(1) {
        match token {
            Token::Open if open.len() < State::DEEPEST => {
                open.push(std::mem::replace(&mut table, lua.push_table()));
                continue;
            }
            Token::Close if !open.is_empty() => {
                lua.truncate(table.0.index());
                table = open.pop().unwrap_or(root);
            }
            Token::Open | Token::Close => break,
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

/// Pushes a copy of a table of plain data, so that no two entities share one. Anything else is pushed as it is.
pub fn push_copy(value: Value) -> Value {
    let is_bare = value.plain_table().is_some() && value.lua.scope(|| value.metatable().is_none());
    is_bare
        .then(|| state_of(value).ok())
        .flatten()
        .map_or_else(|| value.push(), |state| push_state(value.lua, &state))
}

/// Whether two values are the same, or are equal plain data.
pub fn equal(a: Value, b: Value) -> bool {
    let numbers = |state: State| {
        state
            .0
            .into_iter()
            .map(|it| if let Token::Whole(whole) = it { Token::Number(whole as f64) } else { it })
    };
    a.same_as(b)
        || matches!((state_of(a), state_of(b)), (Ok(a), Ok(b)) if numbers(a.clone()).eq(numbers(b.clone())))
}

/// Hashes what is plain of a value. `budget` bounds the work, since tables may be vast, shared or circular.
pub fn hash(value: Value, depth: u32, budget: &mut u32, into: &mut Fingerprint) {
    *budget = budget.saturating_sub(1);
    match (token(value), value.table()) {
        (Some(Token::Flag(flag)), _) => into.whole(2 + u64::from(flag)),
        (Some(Token::Whole(whole)), _) => into.whole(whole as u64),
        (Some(Token::Number(number)), _) => into.numbers(&[number]),
        (Some(Token::Text(text)), _) => into.bytes(&text),
        (Some(Token::Point(point)), _) => into.points(&[point]),
        (_, Some(table))
            if depth < 8 && *budget > 0 && (depth == 0 || !value.is(Kind::ENTITY)) && !is_weak(value) =>
        {
            let _ = table.each(|key, value| {
                for part in [key, value] {
                    hash(part, depth + 1, budget, into);
                }
                if *budget > 0 { Ok(()) } else { Err(()) }
            });
        }
        _ => {
            into.whole(value.entity().map_or(value.type_of() as u64, |id| Type::Thread as u64 + id.serial()))
        }
    }
}

fn is_weak(table: Value) -> bool {
    table.lua.scope(|| table.metatable().is_some_and(|meta| !meta.get("__mode").is_nil()))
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
            let whole = table.each(|key, value| {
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
