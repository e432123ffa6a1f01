mod action;
mod content;
mod motion;
mod space;
mod world;
