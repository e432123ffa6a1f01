//! A slot's file loses nothing, and a list in pages is the list that was pushed.

use super::past::Past;
use super::{Progress, Save, file};
use crate::chance::Chance;
use crate::content::{State, Token};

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

fn pick<T: Copy>(chance: &mut Chance, all: &[T]) -> T {
    all[(chance.number(0.0, all.len() as f64) as usize).min(all.len() - 1)]
}

fn add_table(chance: &mut Chance, depth: u32, tokens: &mut Vec<Token>) {
    let keys =
        (1..4).map(Token::Whole).chain([Token::Whole(i64::MIN), Token::Flag(true), Token::Number(0.5)]);
    let keys = keys.chain([Token::Number(f64::INFINITY)]).chain(TEXTS.map(|text| Token::Text(text.into())));
    let (count, share) = (pick(chance, &[0, 3, 99]), pick(chance, &[0.1, 0.5, 1.0]));
    tokens.push(Token::Open);
    for key in keys.take(count) {
        if chance.number(0.0, 1.0) > share {
            continue;
        }
        tokens.push(key);
        match pick(chance, &[0, 1, 2, 3, 4, 5]) {
            0 if depth < 3 => add_table(chance, depth + 1, tokens),
            1 => tokens.push(Token::Whole(pick(chance, &[0, 1, i64::MAX, i64::MIN]))),
            2 => tokens.push(Token::Number(pick(chance, &NUMBERS))),
            3 => tokens.push(Token::Text(pick(chance, &TEXTS).into())),
            4 => tokens.push(Token::Point([chance.number(-1.0, 1.0), pick(chance, &NUMBERS)].into())),
            _ => tokens.push(Token::Flag(false)),
        }
    }
    tokens.push(Token::Close);
}

#[test]
fn any_state_comes_back_from_its_file_just_as_it_was() {
    for mut chance in Chance::seeds(400) {
        let mut state = State::default();
        add_table(&mut chance, 0, &mut state.0);
        let save = Save { progress: Progress { scene: "main".to_owned(), state }.into(), moment: None };
        let read = file::parse(file::text(&save).unwrap().into()).unwrap();
        // As text, so that a NaN equals itself and a zero keeps its sign.
        assert_eq!(format!("{read:?}"), format!("{save:?}"));
    }
}

#[test]
fn a_list_in_pages_answers_as_a_vector_does_and_its_copies_stay_as_they_were() {
    for length in [0, 1, 255, 256, 257, 512, 1000] {
        let items: Vec<usize> = (0..length).map(|index| 2 * index + 1).collect();
        let mut grown = Past::from(items.clone());
        let past = grown.clone();
        (0..300).for_each(|_| grown.push(0));
        for probe in 0..2 * length + 3 {
            assert_eq!(past.get(probe), items.get(probe));
            assert_eq!(past.last_that(|item| *item <= probe), items.iter().rfind(|item| **item <= probe));
        }
        assert_eq!(Vec::from(past), items);
    }
}
