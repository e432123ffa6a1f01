//! `game.state` as plain data, which is all that goes from one scene to the next.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::Problem;

/// A table is `Open`, then each key and its value, then `Close`. Takes store these, so new kinds go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Token {
    Open,
    Close,
    Flag(bool),
    Whole(i64),
    Number(f64),
    Text(Vec<u8>),
    Point(DVec2),
}

/// With no tokens, an empty table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State(pub Vec<Token>);

impl State {
    pub const DEEPEST: usize = 100;
    pub const MOST_TOKENS: usize = 2_000_000;

    pub fn from_json(file: &str, text: &str) -> Result<State, Problem> {
        let json: serde_json::Value =
            serde_json::from_str(text).map_err(|error| Problem::of_json(file, text, &error))?;
        if !json.is_object() {
            return Err(Problem::in_file(file, "game.state expects a JSON object")
                .advise(r#"write it like { "met": true }."#));
        }
        let mut state = State::default();
        state
            .add(&json, 0)
            .ok_or_else(|| Problem::in_file(file, format!("this nests more than {} deep", State::DEEPEST)))?;
        Ok(state)
    }

    fn add(&mut self, json: &serde_json::Value, depth: usize) -> Option<()> {
        use serde_json::Value::{Array, Object};
        let text = |text: &str| Token::Text(text.as_bytes().to_vec());
        let entries: Vec<(Token, &serde_json::Value)> = match json {
            Array(_) | Object(_) if depth == State::DEEPEST => return None,
            Array(items) => (1..).map(Token::Whole).zip(items).collect(),
            Object(fields) => fields.iter().map(|(name, value)| (text(name), value)).collect(),
            plain => {
                let number = || plain.as_i64().map(Token::Whole).or(plain.as_f64().map(Token::Number));
                self.0.extend(plain.as_bool().map(Token::Flag).or(plain.as_str().map(text)).or_else(number));
                return Some(());
            }
        };
        self.0.push(Token::Open);
        for (key, value) in entries.into_iter().filter(|(_, value)| !value.is_null()) {
            self.0.push(key);
            self.add(value, depth + 1)?;
        }
        self.0.push(Token::Close);
        Some(())
    }
}
