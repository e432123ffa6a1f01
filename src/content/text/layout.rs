//! Lays text out with parley: choosing fonts, shaping, ordering right-to-left text, and breaking lines.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use glam::{DVec2, Vec2};
use parley::fontique::{Blob, Collection, CollectionOptions, FontInfoOverride};
use parley::{
    BreakReason, FontContext, FontFamily, FontFamilyName, FontStyle, FontWeight, LayoutContext, OverflowWrap,
    StyleProperty,
};
use rustc_hash::FxHashMap;
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use skrifa::string::StringId;
use xxhash_rust::xxh3::Xxh3;

use super::thai::{ThaiDictionary, has_thai};
use super::{BUILT_IN_FONT, Font, RichText};

/// A cache is emptied when it holds more than this.
const MAX_CACHED_STACKS: usize = 64;
const MAX_CACHED_BYTES_OF_TEXT: usize = 400_000;
/// parley works in `f32`, so the size of text is limited to where that has digits to spare.
const MAX_SIZE: f64 = 1e5;

thread_local! {
    /// By the digests of the fonts.
    static STACKS: RefCell<FxHashMap<Vec<u64>, Rc<FontStack>>> = RefCell::default();
}

/// How the glyphs of one run are drawn.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct GlyphStyle {
    /// The font's index in its stack.
    pub font: usize,
    /// The position on each axis of a variable font, as 2.14 fixed-point numbers.
    pub coords: Vec<i16>,
    pub is_bold: bool,
    /// Whether the font has no italic of its own, and must be slanted.
    pub is_slanted: bool,
}

pub struct Glyph {
    pub id: u32,
    pub style: Rc<GlyphStyle>,
    /// From the left end of the row's baseline.
    pub pos: Vec2,
    /// Where the glyph's letter begins in the text.
    pub byte: usize,
}

pub struct Row {
    pub bytes: Range<usize>,
    pub width: f64,
    pub is_right_to_left: bool,
    /// Whether the row ends inside a word that is wider than a row.
    pub splits_a_word: bool,
    pub glyphs: Vec<Glyph>,
}

pub struct Layout {
    /// There is at least one.
    pub rows: Vec<Row>,
    pub row_height: f64,
    /// From the top of a row.
    pub baseline: f64,
}

impl Layout {
    pub fn size(&self) -> DVec2 {
        DVec2::new(
            self.rows.iter().map(|row| row.width).fold(0.0, f64::max),
            self.rows.len() as f64 * self.row_height,
        )
    }
}

/// Fonts that are tried in turn for each letter. The built-in font is the last, and no font of the system is used.
pub struct FontStack {
    fonts: Vec<Font>,
    /// The id that parley knows each font's bytes by.
    blob_ids: Vec<u64>,
    families: Vec<FontFamilyName<'static>>,
    /// The first font's line height and baseline, as fractions of the text's size.
    line_height: f64,
    baseline: f64,
    contexts: RefCell<(FontContext, LayoutContext<()>)>,
    layouts: RefCell<FxHashMap<u128, Rc<Layout>>>,
    cached_bytes: Cell<usize>,
}

fn family_name(font: &Font) -> Option<String> {
    let tables = font.tables()?;
    let name = |id| tables.localized_strings(id).english_or_first();
    Some(name(StringId::TYPOGRAPHIC_FAMILY_NAME).or_else(|| name(StringId::FAMILY_NAME))?.to_string())
}

/// Returns whether a character is a control, joining or direction character, which is not drawn.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
        || matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}')
}

impl FontStack {
    pub fn of(fonts: &[Font]) -> Rc<FontStack> {
        STACKS.with_borrow_mut(|stacks| {
            if stacks.len() > MAX_CACHED_STACKS {
                stacks.clear();
            }
            let digests = fonts.iter().map(|font| font.digest).collect();
            stacks.entry(digests).or_insert_with(|| Rc::new(FontStack::new(fonts))).clone()
        })
    }

    fn new(own: &[Font]) -> FontStack {
        static BUILT_IN: LazyLock<Font> =
            LazyLock::new(|| Font::read(BUILT_IN_FONT).expect("the built-in font is valid"));
        let fonts = [own, std::slice::from_ref(&*BUILT_IN)].concat();
        let mut collection = Collection::new(CollectionOptions { shared: false, system_fonts: false });
        let mut blob_ids = Vec::new();
        let mut families = Vec::new();
        for (index, font) in fonts.iter().enumerate() {
            // Files of one family, such as its regular and its bold, are one entry in the order of trying.
            let name = family_name(font).filter(|_| index < own.len()).unwrap_or_else(|| format!("#{index}"));
            let blob = Blob::new(font.bytes.clone());
            blob_ids.push(blob.id());
            collection.register_fonts(
                blob,
                Some(FontInfoOverride { family_name: Some(&name), ..Default::default() }),
            );
            families.push(FontFamilyName::Named(name.into()));
        }
        let first = fonts[0]
            .tables()
            .map(|it| it.metrics(Size::unscaled(), LocationRef::default()))
            .unwrap_or_default();
        let in_ems = |units: f32| f64::from(units) / f64::from(first.units_per_em.max(1));
        FontStack {
            line_height: in_ems(first.ascent - first.descent + first.leading).max(0.1),
            baseline: in_ems(first.ascent + first.leading / 2.0),
            fonts,
            blob_ids,
            families,
            contexts: RefCell::new((
                FontContext { collection, source_cache: Default::default() },
                LayoutContext::new(),
            )),
            layouts: RefCell::default(),
            cached_bytes: Cell::new(0),
        }
    }

    pub fn line_height(&self, size: f64) -> f64 {
        size * self.line_height
    }

    /// Returns whether a character needs a glyph that no font has.
    pub fn lacks(&self, character: char) -> bool {
        !(character.is_ascii() || character.is_whitespace() || is_invisible(character))
            && self.fonts.iter().filter_map(Font::tables).all(|font| font.charmap().map(character).is_none())
    }

    /// Lays out a text whose rows wrap at `max_width`. The result is the same on every machine.
    pub fn lay_out(&self, rich: &RichText, size: f64, max_width: f64) -> Rc<Layout> {
        let mut key = Xxh3::new();
        (&rich.text, size.to_bits(), max_width.to_bits()).hash(&mut key);
        for span in rich.spans.iter().filter(|span| span.style.is_bold || span.style.is_italic) {
            (&span.bytes, span.style.is_bold, span.style.is_italic).hash(&mut key);
        }
        let mut layouts = self.layouts.borrow_mut();
        if self.cached_bytes.get() > MAX_CACHED_BYTES_OF_TEXT {
            layouts.clear();
            self.cached_bytes.set(0);
        }
        let layout = layouts.entry(key.digest128()).or_insert_with(|| {
            self.cached_bytes.set(self.cached_bytes.get() + rich.text.len() + 10);
            let mut rows = Vec::new();
            let mut start = 0;
            for paragraph in rich.text.split('\n') {
                let bytes = start..start + paragraph.trim_end_matches('\r').len();
                self.add_paragraph(
                    &rich.slice(bytes),
                    start,
                    size.clamp(1e-3, MAX_SIZE),
                    max_width,
                    &mut rows,
                );
                start += paragraph.len() + 1;
            }
            Rc::new(Layout { rows, row_height: self.line_height(size), baseline: size * self.baseline })
        });
        layout.clone()
    }

    /// Each paragraph has the direction of its own first letter. `start` is its position in the whole text.
    fn add_paragraph(
        &self,
        paragraph: &RichText,
        start: usize,
        size: f64,
        max_width: f64,
        rows: &mut Vec<Row>,
    ) {
        let text = &*paragraph.text;
        if text.is_empty() {
            return rows.push(Row {
                bytes: start..start,
                width: 0.0,
                is_right_to_left: false,
                splits_a_word: false,
                glyphs: Vec::new(),
            });
        }
        let (fonts, scratch) = &mut *self.contexts.borrow_mut();
        // A tab is shaped as a space, and widened below.
        let shaped = text.replace('\t', " ");
        let mut builder = scratch.ranged_builder(fonts, &shaped, 1.0, false);
        builder.push_default(StyleProperty::FontFamily(FontFamily::List(self.families[..].into())));
        builder.push_default(StyleProperty::FontSize(size as f32));
        builder.push_default(StyleProperty::OverflowWrap(OverflowWrap::Anywhere));
        builder.set_dictionary_provider(has_thai(text).then_some(&ThaiDictionary));
        for span in paragraph.spans.iter() {
            if span.style.is_bold {
                builder.push(StyleProperty::FontWeight(FontWeight::BOLD), span.bytes.clone());
            }
            if span.style.is_italic {
                builder.push(StyleProperty::FontStyle(FontStyle::Italic), span.bytes.clone());
            }
        }
        for (at, _) in text.match_indices('\t') {
            builder.push(StyleProperty::WordSpacing(0.75 * size as f32), at..at + 1);
        }
        let mut layout = builder.build(&shaped);
        // The margin lets a text fit the width that it was measured to have.
        layout.break_all_lines(Some(max_width as f32 * 1.00001).filter(|width| width.is_finite()));
        for line in layout.lines() {
            let metrics = line.metrics();
            let is_wrapped = line.break_reason() != BreakReason::None;
            let hanging = if is_wrapped || f64::from(metrics.advance) > max_width {
                metrics.hanging_advance
            } else {
                0.0
            };
            let left = if layout.is_rtl() { -hanging } else { 0.0 };
            rows.push(Row {
                bytes: start + line.text_range().start.min(text.len())
                    ..start + line.text_range().end.min(text.len()),
                width: (metrics.advance - hanging).into(),
                is_right_to_left: layout.is_rtl(),
                splits_a_word: line.break_reason() == BreakReason::Emergency,
                glyphs: self.glyphs_of(&line, paragraph, start, left),
            });
        }
    }

    fn glyphs_of(
        &self,
        line: &parley::Line<()>,
        paragraph: &RichText,
        start: usize,
        mut x: f32,
    ) -> Vec<Glyph> {
        let mut glyphs = Vec::new();
        for run in line.runs() {
            // Where the font has no bold of its own, one run may have both weights.
            let styles = [false, true].map(|is_bold| {
                Rc::new(GlyphStyle {
                    font: self.blob_ids.iter().position(|id| *id == run.font().data.id()).unwrap_or(0),
                    coords: run.normalized_coords().iter().map(|coord| coord.to_bits()).collect(),
                    is_bold,
                    is_slanted: run.synthesis().skew().is_some(),
                })
            });
            for cluster in run.visual_clusters() {
                let byte = cluster.text_range().start;
                let is_drawn =
                    !paragraph.text.get(byte..).is_some_and(|rest| rest.starts_with(char::is_control));
                for glyph in cluster.glyphs() {
                    let pos = Vec2::new(x + glyph.x, glyph.y);
                    glyphs.extend(is_drawn.then(|| Glyph {
                        id: glyph.id,
                        style: styles[usize::from(paragraph.style_at(byte).is_bold)].clone(),
                        pos,
                        byte: start + byte,
                    }));
                    x += glyph.advance;
                }
            }
        }
        glyphs
    }
}
