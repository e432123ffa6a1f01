//! Tests that a slot's file loses nothing, and that a `SharedList` holds what was pushed.

use super::file;
use super::shared_list::SharedList;
use crate::content::Token;
use crate::rng::Rng;
use crate::take::{Progress, Save};

const TEXTS: [&[u8]; 10] = [
    b"",
    b"a",
    b"1",
    b"[1]",
    b"[vec]",
    b"[number]",
    b"[bytes]",
    b"\xff\0",
    b"\"\r\n",
    "é\u{feff}".as_bytes(),
];
const NUMBERS: [f64; 8] = [0.1, -0.0, 1.0, 1e300, 5e-324, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[(rng.number(0.0, all.len() as f64) as usize).min(all.len() - 1)]
}

/// Appends a random table. `closed` holds the numbers of the tables that have ended.
fn add_table(rng: &mut Rng, depth: u32, tokens: &mut Vec<Token>, closed: &mut Vec<u32>) {
    let number = tokens.iter().filter(|token| **token == Token::Open).count() as u32;
    let keys =
        (1..4).map(Token::Whole).chain([Token::Whole(i64::MIN), Token::Flag(true), Token::Number(0.5)]);
    let keys = keys.chain([Token::Number(f64::INFINITY)]).chain(TEXTS.map(|text| Token::Text(text.into())));
    let count = pick(rng, &[0, 3, 99]);
    let density = pick(rng, &[0.1, 0.5, 1.0]);
    tokens.push(Token::Open);
    for key in keys.take(count) {
        if rng.number(0.0, 1.0) > density {
            continue;
        }
        tokens.push(key);
        match pick(rng, &[0, 1, 2, 3, 4, 5, 6]) {
            0 if depth < 3 => add_table(rng, depth + 1, tokens, closed),
            5 if !closed.is_empty() => tokens.push(Token::Same(pick(rng, closed))),
            1 => tokens.push(Token::Whole(pick(rng, &[0, 1, i64::MAX, i64::MIN]))),
            2 => tokens.push(Token::Number(pick(rng, &NUMBERS))),
            3 => tokens.push(Token::Text(pick(rng, &TEXTS).into())),
            4 => tokens.push(Token::Point([rng.number(-1.0, 1.0), pick(rng, &NUMBERS)].into())),
            _ => tokens.push(Token::Flag(false)),
        }
    }
    tokens.push(Token::Close);
    closed.push(number);
}

#[test]
fn any_state_round_trips_through_its_file() {
    for mut rng in Rng::seeds(400) {
        let mut tokens = Vec::new();
        add_table(&mut rng, 0, &mut tokens, &mut Vec::new());
        let progress = Progress { scene: "main".to_owned(), state: tokens.clone().into() };
        let text = file::to_text(&Save { progress, moment: None, is_edited: false }).unwrap();
        let read = file::parse(text.as_bytes()).unwrap().save.progress.state.tokens();
        // As text, so that a NaN equals itself and a zero keeps its sign.
        assert_eq!(format!("{read:?}"), format!("{tokens:?}"));
    }
}

#[test]
fn a_shared_list_has_what_was_pushed_and_its_clones_are_unchanged() {
    for length in [0, 1, 255, 256, 257, 512, 1000] {
        let mut grown = SharedList::default();
        (0..length).for_each(|item| grown.push(item));
        let copy = grown.clone();
        (length..length + 300).for_each(|item| grown.push(item));
        assert_eq!(copy.to_vec(), Vec::from_iter(0..length));
        assert_eq!(grown.to_vec(), Vec::from_iter(0..length + 300));
    }
}
