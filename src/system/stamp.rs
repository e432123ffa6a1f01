//! The bytes by which `retake export` recognises a runtime.

use crate::world::RULES;

pub const NAME_LENGTH: usize = 20;
/// Every build contains this, so that a runtime can be identified without being run.
/// The name is followed by four bytes: the export format's version, the rules version, whether there is a
/// window, and whether there is sound.
pub static STAMP: [u8; NAME_LENGTH + 4] = {
    let mut stamp = *b"\0a Retake runtime:\x7f\0....";
    stamp[NAME_LENGTH] = 1;
    stamp[NAME_LENGTH + 1] = RULES as u8;
    stamp[NAME_LENGTH + 2] = cfg!(feature = "window") as u8;
    stamp[NAME_LENGTH + 3] = cfg!(feature = "audio") as u8;
    stamp
};
