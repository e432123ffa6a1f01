//! How wide a font's letters are, so that the world can measure text with no font at hand.

use std::rc::Rc;
use std::sync::LazyLock;

use glam::DVec2;
use serde::{Deserialize, Serialize};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};

pub const BUILT_IN_FONT: &[u8] = include_bytes!("font/Manrope-SemiBold.ttf");

/// The built-in font, and then those that the painter has for the signs that it lacks.
static BUILT_IN: [LazyLock<Measures>; 4] = [
    LazyLock::new(|| built_in(BUILT_IN_FONT)),
    LazyLock::new(|| built_in(epaint_default_fonts::UBUNTU_LIGHT)),
    LazyLock::new(|| built_in(epaint_default_fonts::NOTO_EMOJI_REGULAR)),
    LazyLock::new(|| built_in(epaint_default_fonts::EMOJI_ICON)),
];

fn built_in(bytes: &[u8]) -> Measures {
    Measures::read(bytes).expect("the built-in fonts are whole")
}

/// Lengths are in the font's units. Takes store these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    em: u16,
    line: u16,
    /// In order: a first letter, how many follow on from it, and the width of each.
    runs: Vec<(u32, u32, u16)>,
}

impl Measures {
    pub fn read(bytes: &[u8]) -> Result<Measures, String> {
        let font = skrifa::FontRef::new(bytes).map_err(|error| format!("cannot read this font: {error}"))?;
        if font.table_directory.table_records().iter().any(|table| font.table_data(table.tag()).is_none()) {
            return Err("this font is cut short".to_owned());
        }
        let whole = font.metrics(Size::unscaled(), LocationRef::default());
        let glyphs = font.glyph_metrics(Size::unscaled(), LocationRef::default());
        let mut runs = Vec::<(u32, u32, u16)>::new();
        for (letter, glyph) in font.charmap().mappings().take(char::MAX as usize) {
            let width = glyphs.advance_width(glyph).unwrap_or(0.0) as u16;
            match runs.last_mut() {
                Some((first, more, same)) if *first + *more + 1 == letter && *same == width => *more += 1,
                _ => runs.push((letter, 0, width)),
            }
        }
        Ok(Measures {
            em: whole.units_per_em,
            line: (whole.ascent - whole.descent + whole.leading) as u16,
            runs,
        })
    }

    fn in_ems(&self, units: u16) -> f64 {
        f64::from(units) / f64::from(self.em.max(1))
    }

    fn width(&self, letter: char) -> Option<f64> {
        let place = self.runs.partition_point(|(first, ..)| *first <= letter.into()).checked_sub(1)?;
        let (first, more, width) = self.runs[place];
        (u32::from(letter).checked_sub(first)? <= more).then(|| self.in_ems(width))
    }
}

/// Fonts that are tried in turn for each letter, before the built-in ones.
#[derive(Default)]
pub struct Typefaces(pub Vec<Rc<Measures>>);

/// Those that join others or steer them, and are not drawn.
fn is_unseen(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(letter, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}')
}

/// Whether a line may break after a letter: a space, a dash, or one of the scripts that have no spaces.
pub fn may_break_after(letter: char) -> bool {
    (letter.is_whitespace() && letter != '\u{a0}')
        || letter == '-'
        || ('\u{2e80}'..='\u{9fff}').contains(&letter)
}

impl Typefaces {
    fn all(&self) -> impl Iterator<Item = &Measures> {
        self.0.iter().map(|own| &**own).chain(BUILT_IN.iter().map(|built_in| &**built_in))
    }

    pub fn lacks(&self, letter: char) -> bool {
        !(letter.is_ascii() || letter.is_whitespace() || is_unseen(letter))
            && self.all().all(|font| font.width(letter).is_none())
    }

    fn width(&self, letter: char) -> f64 {
        match letter {
            '\t' => 4.0 * self.width(' '),
            _ if is_unseen(letter) => 0.0,
            _ => self.all().find_map(|font| font.width(letter)).unwrap_or(1.0),
        }
    }

    /// The size of a text whose lines wrap at a width. Kerning is left out, so it is drawn a little narrower.
    pub fn measure(&self, text: &str, size: f64, widest: f64) -> DVec2 {
        let (mut width, mut lines) = (0.0f64, 0.0);
        for paragraph in text.split('\n') {
            // The line so far; its last word; and the line before that word, without the space between.
            let (mut line, mut word, mut before) = (0.0, 0.0, 0.0);
            for letter in paragraph.chars() {
                let own = self.width(letter) * size;
                if line + own > widest && line > 0.0 && !letter.is_whitespace() {
                    let (full, rest) = if word < line { (before, word) } else { (line, 0.0) };
                    (width, lines, line, word) = (width.max(full), lines + 1.0, rest, rest);
                }
                (line, word) = (line + own, word + own);
                if may_break_after(letter) {
                    (before, word) = (if letter.is_whitespace() { line - own } else { line }, 0.0);
                }
            }
            (width, lines) = (width.max(line.min(widest)), lines + 1.0);
        }
        DVec2::new(width, lines * size * self.all().next().map_or(1.0, |font| font.in_ems(font.line)))
    }
}
