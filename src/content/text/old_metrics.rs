//! Migrates the fonts in takes of version 2 and saved games of version 1, which stored only the widths of characters.

use serde::{Deserialize, Serialize};

use super::Font;
use super::font::NO_NAMES;

/// Lengths are in font units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OldMetrics {
    em: u16,
    line: u16,
    /// Sorted runs of characters of equal width: the first code point, how many more follow it, and the width.
    runs: Vec<(u32, u32, u16)>,
}

/// Returns a table of zeros, with some 16-bit fields set.
fn table(length: usize, fields: &[(usize, u16)]) -> Vec<u8> {
    let mut bytes = vec![0; length];
    for (offset, value) in fields {
        bytes[*offset..][..2].copy_from_slice(&value.to_be_bytes());
    }
    bytes
}

impl OldMetrics {
    /// Builds a font that has one glyph for each run.
    pub fn to_font(&self) -> Font {
        let runs = &self.runs[..self.runs.len().min(usize::from(u16::MAX) - 1)];
        let glyph_count = runs.len() as u16 + 1;
        // Format 13 maps each range of characters to one glyph.
        let mut cmap = table(16, &[(2, 1), (4, 3), (6, 10), (10, 12), (12, 13)]);
        let groups = (1..)
            .zip(runs)
            .flat_map(|(glyph, (first, more, _))| [*first, first.saturating_add(*more), glyph]);
        let header = [16 + 12 * runs.len() as u32, 0, runs.len() as u32];
        cmap.extend(header.into_iter().chain(groups).flat_map(u32::to_be_bytes));
        let widths = [self.em].into_iter().chain(runs.iter().map(|(.., width)| *width));
        Font::of_tables(&[
            (b"cmap", &cmap),
            (b"head", &table(54, &[(0, 1), (18, self.em)])),
            (b"hhea", &table(36, &[(0, 1), (4, self.line), (34, glyph_count)])),
            (b"hmtx", &Vec::from_iter(widths.flat_map(|width| table(4, &[(0, width)])))),
            (b"maxp", &table(6, &[(2, 0x5000), (4, glyph_count)])),
            (b"name", NO_NAMES),
        ])
    }
}

#[cfg(test)]
#[test]
fn an_old_font_measures_text_by_its_stored_widths() {
    let old = OldMetrics { em: 1000, line: 1500, runs: vec![('a'.into(), 1, 500), ('語'.into(), 0, 2000)] };
    let layout = super::FontStack::of(&[old.to_font()]).lay_out(&"ab語".into(), 20.0, f64::INFINITY);
    assert_eq!(layout.size().to_array(), [60.0, 30.0]);
}
