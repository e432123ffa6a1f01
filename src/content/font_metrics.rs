//! The widths of a font's characters, so that the world can measure text without the font's file.

use std::rc::Rc;
use std::sync::LazyLock;

use glam::DVec2;
use serde::{Deserialize, Serialize};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};

pub const BUILT_IN_FONT: &[u8] = include_bytes!("font/Manrope-SemiBold.ttf");

/// The built-in font, and then the fallback fonts that the painter uses for the characters that it lacks.
static BUILT_IN: [LazyLock<FontMetrics>; 4] = [
    LazyLock::new(|| built_in(BUILT_IN_FONT)),
    LazyLock::new(|| built_in(epaint_default_fonts::UBUNTU_LIGHT)),
    LazyLock::new(|| built_in(epaint_default_fonts::NOTO_EMOJI_REGULAR)),
    LazyLock::new(|| built_in(epaint_default_fonts::EMOJI_ICON)),
];

fn built_in(bytes: &[u8]) -> FontMetrics {
    FontMetrics::read(bytes).expect("the built-in fonts are valid")
}

/// Lengths are in font units. Takes store this struct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FontMetrics {
    em: u16,
    line: u16,
    /// Sorted runs of characters of equal width: the first code point, how many more follow it, and the
    /// width.
    runs: Vec<(u32, u32, u16)>,
}

impl FontMetrics {
    pub fn read(bytes: &[u8]) -> Result<FontMetrics, String> {
        let font = skrifa::FontRef::new(bytes).map_err(|error| format!("cannot read this font: {error}"))?;
        if font.table_directory.table_records().iter().any(|table| font.table_data(table.tag()).is_none()) {
            return Err("this font is cut short".to_owned());
        }
        let metrics = font.metrics(Size::unscaled(), LocationRef::default());
        let glyphs = font.glyph_metrics(Size::unscaled(), LocationRef::default());
        let mut runs = Vec::<(u32, u32, u16)>::new();
        for (character, glyph) in font.charmap().mappings().take(char::MAX as usize) {
            let width = glyphs.advance_width(glyph).unwrap_or(0.0) as u16;
            match runs.last_mut() {
                Some((first, more, same)) if *first + *more + 1 == character && *same == width => *more += 1,
                _ => runs.push((character, 0, width)),
            }
        }
        Ok(FontMetrics {
            em: metrics.units_per_em,
            line: (metrics.ascent - metrics.descent + metrics.leading) as u16,
            runs,
        })
    }

    fn in_ems(&self, units: u16) -> f64 {
        f64::from(units) / f64::from(self.em.max(1))
    }

    fn width(&self, character: char) -> Option<f64> {
        let index = self.runs.partition_point(|(first, ..)| *first <= character.into()).checked_sub(1)?;
        let (first, more, width) = self.runs[index];
        (u32::from(character).checked_sub(first)? <= more).then(|| self.in_ems(width))
    }
}

/// Fonts that are tried in turn for each character, before the built-in fonts.
#[derive(Default)]
pub struct FontStack(pub Vec<Rc<FontMetrics>>);

/// Returns whether a character is a control, joining or direction character, which is not drawn.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}')
}

/// Returns whether a line may break after a character: a space, a dash, or a character of a script that has
/// no spaces.
pub fn may_break_after(character: char) -> bool {
    (character.is_whitespace() && character != '\u{a0}')
        || character == '-'
        || ('\u{2e80}'..='\u{9fff}').contains(&character)
}

impl FontStack {
    fn all(&self) -> impl Iterator<Item = &FontMetrics> {
        self.0.iter().map(|own| &**own).chain(BUILT_IN.iter().map(|built_in| &**built_in))
    }

    pub fn lacks(&self, character: char) -> bool {
        !(character.is_ascii() || character.is_whitespace() || is_invisible(character))
            && self.all().all(|font| font.width(character).is_none())
    }

    fn width(&self, character: char) -> f64 {
        match character {
            '\t' => 4.0 * self.width(' '),
            _ if is_invisible(character) => 0.0,
            _ => self.all().find_map(|font| font.width(character)).unwrap_or(1.0),
        }
    }

    /// Returns the size of a text whose lines wrap at `max_width`. Kerning is ignored, so the drawn text is a
    /// little narrower.
    pub fn measure(&self, text: &str, size: f64, max_width: f64) -> DVec2 {
        let mut width = 0.0f64;
        let mut lines = 0.0;
        for paragraph in text.split('\n') {
            // These are the widths of the line so far, of its last word, and of the line before that word and
            // its space.
            let mut line = 0.0;
            let mut word = 0.0;
            let mut before = 0.0;
            for character in paragraph.chars() {
                let advance = self.width(character) * size;
                if line + advance > max_width && line > 0.0 && !character.is_whitespace() {
                    let (full, rest) = if word < line { (before, word) } else { (line, 0.0) };
                    width = width.max(full);
                    lines += 1.0;
                    line = rest;
                    word = rest;
                }
                line += advance;
                word += advance;
                if may_break_after(character) {
                    before = if character.is_whitespace() { line - advance } else { line };
                    word = 0.0;
                }
            }
            width = width.max(line.min(max_width));
            lines += 1.0;
        }
        DVec2::new(width, lines * size * self.all().next().map_or(1.0, |font| font.in_ems(font.line)))
    }
}
