//! Ctrl-C and SIGTERM: the first signal lets a take be ended properly, and a second ends the process at once.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// The signal that has been received, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

#[cfg(target_family = "wasm")]
pub fn install_handlers() {}

#[cfg(not(target_family = "wasm"))]
pub fn install_handlers() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::flag;

    let was_signalled = Arc::new(std::sync::atomic::AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // If a handler cannot be installed, the signal ends the process as usual, and the take loses half a
        // second at most.
        let _ = flag::register_conditional_default(signal, was_signalled.clone())
            .and_then(|_| flag::register(signal, was_signalled.clone()))
            .and_then(|_| flag::register_usize(signal, SIGNAL.clone(), signal as usize));
    }
}

pub fn was_signalled() -> bool {
    SIGNAL.load(Relaxed) != 0
}

/// If a signal has been received, ends the process as that signal would have, so that a calling shell script
/// stops too.
pub fn exit_if_signalled() {
    #[cfg(not(target_family = "wasm"))]
    if was_signalled() {
        let _ = signal_hook::low_level::emulate_default_handler(SIGNAL.load(Relaxed) as i32);
    }
}
