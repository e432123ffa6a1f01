//! Converting `game.state` to JSON and back, with nothing lost.
//!
//! A key that is not plain text is written as its JSON in square brackets, as in `"[3]"`. A value that JSON
//! lacks is an object with one of the marker keys below. No bracketed key can equal a marker key.

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::DVec2;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use crate::content::{State, Token};

const POINT: &str = "[vec]";
/// An infinity, or not a number.
const NUMBER: &str = "[number]";
/// A string that is not UTF-8, in Base64.
const BYTES: &str = "[bytes]";
/// A table that also occurs elsewhere in the state, as the list of keys that lead there.
const SAME: &str = "[same]";

fn number_to_json(number: f64) -> Json {
    if number.is_finite() { json!(number) } else { json!({ NUMBER: number.to_string() }) }
}

fn key_to_string(key: Json) -> String {
    match key {
        Json::String(text) if !text.starts_with('[') => text,
        other => format!("[{other}]"),
    }
}

struct Writer {
    tokens: std::vec::IntoIter<Token>,
    /// For each table so far, the number of its parent table, and its key in that parent.
    parents: Vec<Option<(usize, Json)>>,
}

impl Writer {
    /// The next value, or `None` at a table's end.
    fn value(&mut self, parent: Option<(usize, &Json)>, depth: usize) -> Option<Json> {
        Some(match self.tokens.next()? {
            Token::Close => return None,
            Token::Flag(flag) => json!(flag),
            Token::Whole(integer) => json!(integer),
            Token::Number(number) => number_to_json(number),
            Token::Text(bytes) => String::from_utf8(bytes)
                .map_or_else(|error| json!({ BYTES: BASE64_STANDARD.encode(error.as_bytes()) }), Json::from),
            Token::Point(point) => json!({ POINT: [number_to_json(point.x), number_to_json(point.y)] }),
            Token::Same(number) => json!({ SAME: self.keys_to(number as usize) }),
            Token::Open if depth == State::MAX_DEPTH => return None,
            Token::Open => {
                self.parents.push(parent.map(|(parent_number, key)| (parent_number, key.clone())));
                self.table(self.parents.len() - 1, depth + 1)
            }
        })
    }

    fn table(&mut self, number: usize, depth: usize) -> Json {
        let entry = || {
            let key = self.value(None, depth)?;
            self.value(Some((number, &key)), depth).map(|value| (key, value))
        };
        let entries: Vec<(Json, Json)> = std::iter::from_fn(entry).collect();
        if !entries.is_empty() && (1..).zip(&entries).all(|(index, (key, _))| key.as_i64() == Some(index)) {
            entries.into_iter().map(|(_, value)| value).collect()
        } else {
            entries.into_iter().map(|(key, value)| (key_to_string(key), value)).collect()
        }
    }

    fn keys_to(&self, table: usize) -> Vec<Json> {
        let parent = |table: usize| self.parents.get(table)?.as_ref();
        let upward = std::iter::successors(parent(table), |(parent_number, _)| parent(*parent_number));
        let mut keys: Vec<Json> = upward.map(|(_, key)| key.clone()).collect();
        keys.reverse();
        keys
    }
}

pub fn from_tokens(tokens: Vec<Token>) -> Json {
    Writer { tokens: tokens.into_iter(), parents: Vec::new() }.value(None, 0).unwrap_or(json!({}))
}

/// Whether `tokens` would be saved as the same JSON as `saved`.
pub fn is_same_state(tokens: Vec<Token>, saved: &State) -> bool {
    from_tokens(tokens) == from_tokens(saved.tokens())
}

fn parse_number(json: &Json) -> Option<f64> {
    json.as_f64().or_else(|| json[NUMBER].as_str()?.parse().ok())
}

/// Parses any value except a table.
fn parse_token(json: &Json) -> Option<Token> {
    match json {
        Json::Bool(flag) => Some(Token::Flag(*flag)),
        Json::String(text) => Some(Token::Text(text.clone().into())),
        _ if let Some(integer) = json.as_i64() => Some(Token::Whole(integer)),
        _ if let Some(text) = json[BYTES].as_str() => BASE64_STANDARD.decode(text).ok().map(Token::Text),
        _ if let Some([x, y]) = json[POINT].as_array().map(Vec::as_slice) => {
            Some(Token::Point(DVec2::new(parse_number(x)?, parse_number(y)?)))
        }
        _ => parse_number(json).map(Token::Number),
    }
}

fn parse_key(key: &str) -> Option<Token> {
    let Some(inner) = key.strip_prefix('[') else { return Some(Token::Text(key.into())) };
    match parse_token(&serde_json::from_str(inner.strip_suffix(']')?).ok()?)? {
        Token::Point(_) => None,
        Token::Number(number) if number.is_nan() => None,
        key => Some(key),
    }
}

struct Reader<'a> {
    root: &'a Json,
    tokens: Vec<Token>,
    /// The numbers of the tables so far, by their addresses.
    numbers: FxHashMap<*const Json, u32>,
    open: Vec<*const Json>,
}

impl<'a> Reader<'a> {
    /// The table that these keys lead to.
    fn find(&self, keys: &[Json]) -> Option<&'a Json> {
        keys.iter().try_fold(self.root, |table, key| match table {
            Json::Array(items) => items.get(usize::try_from(key.as_u64()?.checked_sub(1)?).ok()?),
            _ => table.get(key_to_string(key.clone())),
        })
    }

    fn add_table(&mut self, json: &'a Json) -> Option<()> {
        let json = json[SAME].as_array().map_or(Some(json), |keys| self.find(keys))?;
        let address = std::ptr::from_ref(json);
        let entries: Vec<(Token, &Json)> = match json {
            _ if self.open.contains(&address) => return None,
            _ if let Some(number) = self.numbers.get(&address) => {
                self.tokens.push(Token::Same(*number));
                return Some(());
            }
            _ if self.open.len() == State::MAX_DEPTH => return None,
            Json::Array(items) => (1..).map(Token::Whole).zip(items).collect(),
            Json::Object(fields) => {
                fields.iter().map(|(key, value)| Some((parse_key(key)?, value))).collect::<Option<_>>()?
            }
            _ => return None,
        };
        self.numbers.insert(address, self.numbers.len() as u32);
        self.open.push(address);
        self.tokens.push(Token::Open);
        for (key, value) in entries.into_iter().filter(|(_, value)| !value.is_null()) {
            self.tokens.push(key);
            match parse_token(value) {
                Some(token) => self.tokens.push(token),
                None => self.add_table(value)?,
            }
        }
        self.tokens.push(Token::Close);
        self.open.pop().map(drop)
    }
}

pub fn to_state(root: &Json) -> Option<State> {
    let mut reader = Reader { root, tokens: Vec::new(), numbers: FxHashMap::default(), open: Vec::new() };
    reader.add_table(root).filter(|()| reader.tokens.len() <= 2 * State::MAX_TOKENS)?;
    Some(reader.tokens.into())
}
