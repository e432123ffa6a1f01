//! Names that scripts and settings give to files and folders, which must be safe on every system.

use unicode_normalization::UnicodeNormalization;

const LONGEST: usize = 60;
const FORBIDDEN: &str = r#"/\:*?"<>|"#;

/// Whether some system refuses it in a file's name.
pub fn is_forbidden(letter: char) -> bool {
    letter.is_control() || FORBIDDEN.contains(letter)
}

/// Windows opens a device for these, whatever follows a dot.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&stem[..])
        || number.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
}

/// The name with its accents in one form. An error goes on from what the name is of: "a slot's name".
pub fn portable_name(name: &str) -> Result<String, String> {
    let name: String = name.nfc().take(LONGEST + 1).collect();
    if name.is_empty() || name.chars().count() > LONGEST {
        Err(format!("must have from 1 to {LONGEST} characters"))
    } else if name.contains(is_forbidden) {
        Err(format!("may have no control character and none of {FORBIDDEN}, got {name:?}"))
    } else if name.starts_with(['.', ' ']) || name.ends_with(['.', ' ']) {
        Err(format!("may not begin or end with a dot or a space, got {name:?}"))
    } else if is_device(&name) {
        Err(format!("may not be {name:?}, which Windows keeps for a device"))
    } else {
        Ok(name)
    }
}
