//! Checks that a file or folder name from a script or a setting is safe on every operating system.

use unicode_normalization::UnicodeNormalization;

const MAX_LENGTH: usize = 60;
const FORBIDDEN: &str = r#"/\:*?"<>|"#;

/// Returns whether any operating system forbids the character in a file name.
pub fn is_forbidden(character: char) -> bool {
    character.is_control() || FORBIDDEN.contains(character)
}

/// Windows opens a device for these names, whatever the extension is.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&stem[..])
        || number.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
}

/// Returns the name in Unicode normal form C. An error message continues a subject such as "a slot's name".
pub fn portable_name(name: &str) -> Result<String, String> {
    let name: String = name.nfc().take(MAX_LENGTH + 1).collect();
    if name.is_empty() || name.chars().count() > MAX_LENGTH {
        Err(format!("must have from 1 to {MAX_LENGTH} characters"))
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
