//! The front end of the page in `web/`, whose worker sends it requests as JSON.

mod board;
mod draw;
mod files;
mod learn;
mod life;
mod play;
mod slides;

use std::cell::RefCell;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::base::error::{Error, ErrorKind, Result};
use crate::lab::Lab;

static LAB: LazyLock<Lab> = LazyLock::new(|| Lab::new().cache_in(None));

/// What the screens keep between requests.
#[derive(Default)]
struct Page {
    learn: learn::Learn,
    play: play::Play,
    life: life::Life,
}

impl Page {
    /// `to` names who is asked, and `do` what for.
    fn respond(&mut self, request: Value, bytes: &mut Vec<u8>) -> Result<Value> {
        let lab: &'static Lab = &LAB;
        let to = request["to"].as_str().unwrap_or_default().to_owned();
        match to.as_str() {
            "catalogue" => Ok(json!(lab.list())),
            "files" => files::respond(parse(request)?, bytes),
            "learn" => self.learn.respond(lab, parse(request)?),
            "play" => self.play.respond(lab, parse(request)?),
            "life" => self.life.respond(parse(request)?),
            "draw" => draw::respond(lab, parse(request)?),
            _ => Err(bad_request(format!("nobody is called `{to}`"))),
        }
    }
}

fn parse<T: DeserializeOwned>(request: Value) -> Result<T> {
    serde_json::from_value(request).map_err(bad_request)
}

fn bad_request(why: impl std::fmt::Display) -> Error {
    Error::input(format!("the page asked for something that the lab cannot read: {why}"))
        .fix("check the link, or reload the page")
}

/// Gives `{"reply": …}` or `{"error": …}`. `bytes` are those of a file, on its way in or out.
/// `clock` gives the milliseconds since 1970.
pub fn respond_to_page(request: &[u8], bytes: &mut Vec<u8>, clock: fn() -> f64) -> String {
    thread_local!(static PAGE: RefCell<Page> = RefCell::default());
    #[cfg(target_family = "wasm")]
    crate::base::clock::MILLISECONDS_SINCE_1970.get_or_init(|| clock);
    #[cfg(not(target_family = "wasm"))]
    let _ = clock;
    let request = serde_json::from_slice(request).map_err(bad_request);
    match request.and_then(|request| PAGE.with_borrow_mut(|page| page.respond(request, bytes))) {
        Ok(reply) => format!(r#"{{"reply":{reply}}}"#),
        Err(error) => {
            let (message, help) = (error.message(), error.help().unwrap_or_default());
            let kind = if error.wants_memory() { ErrorKind::MemoryLimit } else { error.kind() };
            let kind = format!("{kind:?}");
            json!({ "error": { "kind": kind, "message": message, "help": help } }).to_string()
        }
    }
}
