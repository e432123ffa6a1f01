//! How dialogue looks. What is left unsaid is up to the look.

use std::rc::Rc;

use crate::content::{Color, Sheet};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Look {
    #[default]
    Bubble,
    Box,
}

#[derive(Clone)]
pub enum Background {
    Color(Color),
    Image(Rc<Sheet>),
}

#[derive(Clone, Default)]
pub struct Style {
    pub look: Look,
    /// Files, which are tried in turn for each letter.
    pub fonts: Vec<Rc<str>>,
    pub text_size: Option<f64>,
    pub color: Option<Color>,
    pub background: Option<Background>,
    /// Pixels at each edge of the background's image that do not stretch.
    pub border: f64,
    /// How many appear a second. With 0, all do at once.
    pub letters: f64,
    /// The file that plays as they do.
    pub sound: Option<Rc<str>>,
}
