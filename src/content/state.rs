//! `game.state` as plain data, which is how a script passes data from one scene to the next.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{Blob, Problem};

/// A table is `Open`, then each key and its value, then `Close`. Takes store this enum, so new variants go at
/// the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Token {
    Open,
    Close,
    Flag(bool),
    Whole(i64),
    Number(f64),
    Text(Vec<u8>),
    Point(DVec2),
    /// A reference to an earlier table. Tables are numbered from 0, in the order in which they open.
    Same(u32),
}

/// The encoded tokens. A state without tokens is an empty table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Token>", into = "Vec<Token>")]
pub struct State(pub Blob);

impl State {
    pub const MAX_DEPTH: usize = 100;
    pub const MAX_TOKENS: usize = 2_000_000;

    /// The new state shares memory with the `similar` states where their bytes are the same.
    pub fn new<'a>(tokens: &[Token], similar: impl IntoIterator<Item = &'a State>) -> State {
        let bytes = postcard::to_stdvec(tokens).expect("tokens are plain data");
        State(Blob::new(&bytes, similar.into_iter().map(|state| &state.0)))
    }

    pub fn tokens(&self) -> Vec<Token> {
        let bytes = self.0.to_vec();
        let count = postcard::from_bytes::<usize>(&bytes).unwrap_or(0);
        // Only a forged file has a state that is too large, or that cannot be decoded.
        if count > 2 * State::MAX_TOKENS {
            Vec::new()
        } else {
            postcard::from_bytes(&bytes).unwrap_or_default()
        }
    }

    pub fn from_json(file: &str, text: &str) -> Result<State, Problem> {
        let json: serde_json::Value =
            serde_json::from_str(text).map_err(|error| Problem::from_json_error(file, text, &error))?;
        if !json.is_object() {
            return Err(Problem::in_file(file, "game.state expects a JSON object")
                .advise(r#"write it like { "met": true }."#));
        }
        let mut tokens = Vec::new();
        add_tokens(&json, 0, &mut tokens).ok_or_else(|| {
            Problem::in_file(file, format!("this nests more than {} deep", State::MAX_DEPTH))
        })?;
        Ok(tokens.into())
    }
}

impl From<Vec<Token>> for State {
    fn from(tokens: Vec<Token>) -> State {
        State::new(&tokens, [])
    }
}

impl From<State> for Vec<Token> {
    fn from(state: State) -> Vec<Token> {
        state.tokens()
    }
}

fn add_tokens(json: &serde_json::Value, depth: usize, tokens: &mut Vec<Token>) -> Option<()> {
    use serde_json::Value::{Array, Object};
    let text = |text: &str| Token::Text(text.as_bytes().to_vec());
    let entries: Vec<(Token, &serde_json::Value)> = match json {
        Array(_) | Object(_) if depth == State::MAX_DEPTH => return None,
        Array(items) => (1..).map(Token::Whole).zip(items).collect(),
        Object(fields) => fields.iter().map(|(name, value)| (text(name), value)).collect(),
        plain => {
            let number = || plain.as_i64().map(Token::Whole).or(plain.as_f64().map(Token::Number));
            tokens.extend(plain.as_bool().map(Token::Flag).or(plain.as_str().map(text)).or_else(number));
            return Some(());
        }
    };
    tokens.push(Token::Open);
    for (key, value) in entries.into_iter().filter(|(_, value)| !value.is_null()) {
        tokens.push(key);
        add_tokens(value, depth + 1, tokens)?;
    }
    tokens.push(Token::Close);
    Some(())
}
