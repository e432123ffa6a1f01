//! The program that an export is built from: the running program, or a `retake` that was built for another
//! system.

use std::path::Path;

use super::file_problem;
use crate::content::Problem;
use crate::system::Pack;
use crate::system::stamp::{NAME_LENGTH, STAMP};

/// In a Windows program: the offset of the pointer to the PE header, and the offset in that header of the
/// subsystem field. The GUI subsystem opens no console.
const PE_HEADER_POINTER: usize = 0x3c;
const SUBSYSTEM_OFFSET: usize = 92;
const GUI_SUBSYSTEM: [u8; 2] = [2, 0];

pub struct Runtime {
    pub program: Vec<u8>,
    pub has_window: bool,
    pub has_sound: bool,
    pub is_for_windows: bool,
}

fn subsystem(program: &mut [u8]) -> Option<&mut [u8; 2]> {
    let header = u32::from_le_bytes(
        *program.strip_prefix(b"MZ").and(program.get(PE_HEADER_POINTER..))?.first_chunk()?,
    );
    program
        .get_mut(header as usize..)
        .filter(|it| it.starts_with(b"PE\0\0"))?
        .get_mut(SUBSYSTEM_OFFSET..)?
        .first_chunk_mut()
}

impl Runtime {
    pub fn read(path: &Path, is_for_web: bool) -> Result<Runtime, Problem> {
        let invalid = |why: &str| {
            Problem::in_file(&path.display().to_string(), why).advise(match is_for_web {
                true => "run `make web` in the source of this Retake, which builds and installs the player.",
                false => {
                    "name a `retake` that was built from the same source as this one, as `make windows` does."
                }
            })
        };
        if !path.is_file() {
            return Err(invalid("there is no such program"));
        }
        if !matches!(Pack::open(path), Ok(None)) {
            return Err(invalid("this is an exported game, and not a runtime"));
        }
        let mut program = std::fs::read(path).map_err(|error| file_problem(path, "read it", error))?;
        match (program.starts_with(b"\0asm"), is_for_web) {
            (true, false) => return Err(invalid("this is the player for browsers, which needs --web")),
            (false, true) => return Err(invalid("this is not the player for browsers")),
            _ => {}
        }
        // Otherwise the compiler may keep the stamp only in pieces.
        let own_stamp = std::hint::black_box(&STAMP);
        let found = memchr::memmem::find(&program, &own_stamp[..NAME_LENGTH])
            .and_then(|at| program[at + NAME_LENGTH..].first_chunk());
        let [version, rules, window, sound] =
            *found.ok_or_else(|| invalid("this is not a Retake runtime that can play exports"))?;
        if [version, rules] != own_stamp[NAME_LENGTH..NAME_LENGTH + 2] {
            return Err(invalid(
                "this runtime is of another version of Retake, so the game might play differently",
            ));
        }
        let is_for_windows = subsystem(&mut program).is_some();
        if let Some(subsystem) = subsystem(&mut program).filter(|_| window != 0) {
            *subsystem = GUI_SUBSYSTEM;
        }
        Ok(Runtime { program, has_window: window != 0, has_sound: sound != 0, is_for_windows })
    }
}
