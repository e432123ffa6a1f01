//! Fonts, markup and the layout of text. The world measures and the painter draws with the same code.

mod font;
mod layout;
mod markup;
mod old_metrics;
mod thai;

pub use font::{BUILT_IN_FONT, Font};
pub use layout::{FontStack, Glyph, GlyphStyle, Layout};
pub use markup::{RichText, Span, TextStyle, tags_in};
pub use old_metrics::OldMetrics;
