//! The lab as a WebAssembly module. `src/core/worker.ts` is the other side of these functions.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code)]

use std::cell::RefCell;

#[link(wasm_import_module = "page")]
// SAFETY: the worker gives functions of these signatures, which only read the memory they are shown.
unsafe extern "C" {
    safe fn milliseconds_since_1970() -> f64;
    safe fn reply(json: *const u8, json_length: usize, bytes: *const u8, bytes_length: usize);
    safe fn panicked(text: *const u8, length: usize);
}

thread_local!(static INBOX: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

/// Where to write a request of so many bytes: its JSON, and then the bytes of any file.
#[unsafe(no_mangle)]
pub extern "C" fn inbox(length: usize) -> *mut u8 {
    INBOX.with_borrow_mut(|inbox| {
        *inbox = vec![0; length];
        inbox.as_mut_ptr()
    })
}

/// Answers the request in the inbox, by calling `reply`.
#[unsafe(no_mangle)]
pub extern "C" fn respond(json_length: usize) {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        panicked(text.as_ptr(), text.len());
    }));
    let mut bytes = INBOX.take();
    let request: Vec<u8> = bytes.drain(..json_length).collect();
    let json = icelab::respond_to_page(&request, &mut bytes, || milliseconds_since_1970());
    reply(json.as_ptr(), json.len(), bytes.as_ptr(), bytes.len());
}
