//! The part of a font that decides how text is laid out. A take stores this part, and none of the glyphs' pictures.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, Tag};

pub static BUILT_IN_FONT: &[u8] = include_bytes!("Manrope-SemiBold.ttf");

/// The tables that choosing a font and shaping read, sorted by tag.
const LAYOUT_TABLES: [&[u8; 4]; 21] = [
    b"GDEF", b"GPOS", b"GSUB", b"HVAR", b"MVAR", b"OS/2", b"ankr", b"avar", b"cmap", b"feat", b"fvar",
    b"head", b"hhea", b"hmtx", b"kern", b"kerx", b"maxp", b"morx", b"name", b"post", b"trak",
];

/// A `name` table with no entries. The text engine passes over a font that has no such table.
pub(super) const NO_NAMES: &[u8] = &[0, 0, 0, 0, 0, 6];

/// An OpenType file that has only `LAYOUT_TABLES`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<u8>", into = "Vec<u8>")]
pub struct Font {
    pub(super) bytes: Arc<Vec<u8>>,
    pub(super) digest: u64,
}

impl From<Vec<u8>> for Font {
    fn from(bytes: Vec<u8>) -> Font {
        Font { digest: xxhash_rust::xxh3::xxh3_64(&bytes), bytes: Arc::new(bytes) }
    }
}

impl From<Font> for Vec<u8> {
    fn from(font: Font) -> Vec<u8> {
        Arc::unwrap_or_clone(font.bytes)
    }
}

impl PartialEq for Font {
    fn eq(&self, other: &Font) -> bool {
        self.digest == other.digest
    }
}

impl Font {
    /// Reads a font, or the first font of a collection.
    pub fn read(bytes: &[u8]) -> Result<Font, String> {
        let font =
            FontRef::from_index(bytes, 0).map_err(|error| format!("cannot read this font: {error}"))?;
        if font.table_directory.table_records().iter().any(|table| font.table_data(table.tag()).is_none()) {
            return Err("this font is cut short".to_owned());
        }
        if font.head().is_err() || font.cmap().is_err() || font.hmtx().is_err() {
            return Err("this font lacks the tables of its letters and their widths".to_owned());
        }
        let table = |tag| font.table_data(Tag::new(tag)).map(|data| data.as_bytes());
        let tables = LAYOUT_TABLES
            .into_iter()
            .filter_map(|tag| Some((tag, table(tag).or((tag == b"name").then_some(NO_NAMES))?)));
        Ok(Font::of_tables(&Vec::from_iter(tables)))
    }

    /// The tables must be sorted by tag. Checksums and search hints are left at zero, since no reader needs them.
    pub(super) fn of_tables(tables: &[(&[u8; 4], &[u8])]) -> Font {
        let mut file = [&[0, 1, 0, 0][..], &(tables.len() as u16).to_be_bytes(), &[0; 6]].concat();
        let mut offset = file.len() + 16 * tables.len();
        for (tag, table) in tables {
            file.extend(
                [**tag, [0; 4], (offset as u32).to_be_bytes(), (table.len() as u32).to_be_bytes()]
                    .as_flattened(),
            );
            offset += table.len().next_multiple_of(4);
        }
        for (_, table) in tables {
            file.extend(*table);
            file.resize(file.len().next_multiple_of(4), 0);
        }
        file.into()
    }

    pub(super) fn tables(&self) -> Option<FontRef<'_>> {
        FontRef::new(&self.bytes).ok()
    }
}
