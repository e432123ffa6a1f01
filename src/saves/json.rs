//! `game.state` as JSON and back, with nothing lost.
//!
//! A key that is not plain text is its JSON in square brackets, as in `"[3]"`. A value that JSON lacks is an
//! object with one of the keys below, none of which is such a key.

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::DVec2;
use serde_json::{Value as Json, json};

use crate::content::{State, Token};

const POINT: &str = "[vec]";
/// An infinity, or not a number.
const NUMBER: &str = "[number]";
/// A string that is not UTF-8, in Base64.
const BYTES: &str = "[bytes]";

fn of_number(number: f64) -> Json {
    if number.is_finite() { json!(number) } else { json!({ NUMBER: number.to_string() }) }
}

fn of_key(key: Json) -> String {
    match key {
        Json::String(text) if !text.starts_with('[') => text,
        other => format!("[{other}]"),
    }
}

/// The next value, or none at a table's end.
fn of_tokens(tokens: &mut std::slice::Iter<Token>) -> Option<Json> {
    Some(match tokens.next()? {
        Token::Close => return None,
        Token::Flag(flag) => json!(flag),
        Token::Whole(whole) => json!(whole),
        Token::Number(number) => of_number(*number),
        Token::Text(bytes) => {
            str::from_utf8(bytes).map_or_else(|_| json!({ BYTES: BASE64_STANDARD.encode(bytes) }), Json::from)
        }
        Token::Point(point) => json!({ POINT: [of_number(point.x), of_number(point.y)] }),
        Token::Open => {
            let entries: Vec<(Json, Json)> =
                std::iter::from_fn(|| Some((of_tokens(tokens)?, of_tokens(tokens)?))).collect();
            let is_list = !entries.is_empty()
                && (1..).zip(&entries).all(|(place, (key, _))| key.as_i64() == Some(place));
            if is_list {
                entries.into_iter().map(|(_, value)| value).collect()
            } else {
                entries.into_iter().map(|(key, value)| (of_key(key), value)).collect()
            }
        }
    })
}

pub fn of_state(state: &State) -> Json {
    of_tokens(&mut state.0.iter()).unwrap_or(json!({}))
}

fn to_number(json: &Json) -> Option<f64> {
    json.as_f64().or_else(|| json[NUMBER].as_str()?.parse().ok())
}

/// Any value but a table.
fn to_token(json: &Json) -> Option<Token> {
    match json {
        Json::Bool(flag) => Some(Token::Flag(*flag)),
        Json::String(text) => Some(Token::Text(text.clone().into())),
        _ if let Some(whole) = json.as_i64() => Some(Token::Whole(whole)),
        _ if let Some(text) = json[BYTES].as_str() => BASE64_STANDARD.decode(text).ok().map(Token::Text),
        _ if let Some([x, y]) = json[POINT].as_array().map(Vec::as_slice) => {
            Some(Token::Point(DVec2::new(to_number(x)?, to_number(y)?)))
        }
        _ => to_number(json).map(Token::Number),
    }
}

fn to_key(key: &str) -> Option<Token> {
    let Some(inner) = key.strip_prefix('[') else { return Some(Token::Text(key.into())) };
    match to_token(&serde_json::from_str(inner.strip_suffix(']')?).ok()?)? {
        Token::Point(_) => None,
        Token::Number(number) if number.is_nan() => None,
        key => Some(key),
    }
}

fn add_table(json: &Json, depth: usize, tokens: &mut Vec<Token>) -> Option<()> {
    let entries: Vec<(Token, &Json)> = match json {
        _ if depth == State::DEEPEST => return None,
        Json::Array(items) => (1..).map(Token::Whole).zip(items).collect(),
        Json::Object(fields) => {
            fields.iter().map(|(key, value)| Some((to_key(key)?, value))).collect::<Option<_>>()?
        }
        _ => return None,
    };
    tokens.push(Token::Open);
    for (key, value) in entries.into_iter().filter(|(_, value)| !value.is_null()) {
        tokens.push(key);
        match to_token(value) {
            Some(token) => tokens.push(token),
            None => add_table(value, depth + 1, tokens)?,
        }
    }
    tokens.push(Token::Close);
    Some(())
}

pub fn to_state(json: &Json) -> Option<State> {
    let mut tokens = Vec::new();
    add_table(json, 0, &mut tokens).map(|()| State(tokens))
}
