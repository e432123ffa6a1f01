//! Languages, fonts and music across takes, scenes and saves; and `retake strings`.

use crate::scratch::Scratch;
