//! The player for browsers: the two functions that the page calls, and the one that it provides.
//! `src/web/` has the rest.

use std::cell::RefCell;

use retake::web::Engine;

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Gives the page a request for its storage. The page puts its answer into the inbox.
    safe fn ask_storage(request: *const u8, length: usize);
}

thread_local! {
    static INBOX: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static REPLY: RefCell<String> = const { RefCell::new(String::new()) };
    static ENGINE: RefCell<Engine> = RefCell::new(Engine::new(|request| {
        ask_storage(request.as_ptr(), request.len());
        INBOX.take()
    }));
}

/// Makes room for a message from the page, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn inbox(length: usize) -> *mut u8 {
    INBOX.set(vec![0; length]);
    INBOX.with_borrow_mut(|inbox| inbox.as_mut_ptr())
}

/// Handles the inbox, which holds a request in JSON and then any file. Returns the address of a reply in JSON, which
/// ends with a zero byte.
#[unsafe(no_mangle)]
pub extern "C" fn handle(request_length: usize) -> *const u8 {
    let mut request = INBOX.take();
    let file = request.split_off(request_length);
    REPLY.set(ENGINE.with_borrow_mut(|engine| engine.handle(&request, file)) + "\0");
    REPLY.with_borrow(|reply| reply.as_ptr())
}
