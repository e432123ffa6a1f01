//! The bytes by which `retake export` recognises a runtime.

use crate::world::RULES;

pub const NAME_LENGTH: usize = 20;
/// Each build holds this, so that it can be asked what it is without being run. After the name come the version of
/// exports that it reads, its rules, and whether it has a window and sound.
pub static STAMP: [u8; NAME_LENGTH + 4] = {
    let mut stamp = *b"\0a Retake runtime:\x7f\0....";
    stamp[NAME_LENGTH] = 1;
    stamp[NAME_LENGTH + 1] = RULES as u8;
    stamp[NAME_LENGTH + 2] = cfg!(feature = "window") as u8;
    stamp[NAME_LENGTH + 3] = cfg!(feature = "audio") as u8;
    stamp
};
