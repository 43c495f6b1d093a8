//! Another program, which may hang, crash or flood. Dropping it ends it and all that it started.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::forfeit;
use crate::base::clock::Instant;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, ErrorKind, Result};

/// The most that a program may print for one move.
pub(super) const MAX_OUTPUT: usize = 1 << 20;
/// How long a program that has closed its output may take to end and to say why.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// How often a wait looks for a request to stop.
const HEED: Duration = Duration::from_millis(50);

/// What must not outlast this process.
struct Running {
    processes: Vec<u32>,
    folders: Vec<PathBuf>,
}

/// `None` once all have been ended for good.
static RUNNING: Mutex<Option<Running>> =
    Mutex::new(Some(Running { processes: Vec::new(), folders: Vec::new() }));

fn running() -> MutexGuard<'static, Option<Running>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stopping() -> Error {
    Error::new(ErrorKind::Interrupted, "icelab is stopping")
}

/// For just before this process exits: each program is in a group of its own, which Ctrl-C misses.
pub(crate) fn end_all() {
    // Held throughout, so that no other thread exits before the folders are gone.
    let mut running = running();
    if let Some(Running { processes, folders }) = running.take() {
        processes.into_iter().for_each(end_group);
        folders.iter().for_each(|folder| remove(folder));
    }
}

/// A program that was just killed may still add a file, or hold one open.
fn remove(folder: &Path) {
    for _ in 0..20 {
        if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return;
        }
        thread::sleep(Duration::from_millis(5));
    }
}

/// A new folder for a program to run in. Dropping it removes it.
pub(super) struct Scratch(PathBuf);

impl Scratch {
    #[cfg(target_family = "wasm")]
    pub fn new() -> Result<Self> {
        Err(Error::input("a browser cannot run an outside program").fix("use the command line"))
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn new() -> Result<Self> {
        let mut running = running();
        let running = running.as_mut().ok_or_else(stopping)?;
        let made = tempfile::Builder::new().prefix("icelab-game-").tempdir();
        let path = made.map_err(|error| Error::writing(&std::env::temp_dir(), error))?.keep();
        running.folders.push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.0);
        if let Some(running) = running().as_mut() {
            running.folders.retain(|other| *other != self.0);
        }
    }
}

/// The time that a program has for a move.
#[derive(Clone, Copy)]
pub(super) struct Clock<'a> {
    started: Instant,
    time: Duration,
    deadline: &'a Deadline,
}

impl<'a> Clock<'a> {
    pub fn start(time: Duration, deadline: &'a Deadline) -> Self {
        Self { started: Instant::now(), time, deadline }
    }

    /// Fails if the lab was asked to stop.
    pub fn time_left(self) -> Result<Duration> {
        self.deadline.check()?;
        Ok(self.time.saturating_sub(self.started.elapsed()))
    }

    pub fn missed(self) -> Error {
        forfeit(format!("it gave no move within {} ms", self.time.as_millis()))
    }
}

fn end_group(_leader: u32) {
    #[cfg(unix)]
    if let Some(leader) = rustix::process::Pid::from_raw(_leader as i32) {
        // It fails only if the group is gone already.
        let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
    }
}

/// The beginning of a line, for a message.
pub(super) fn brief(line: &str) -> String {
    line.trim().chars().take(120).collect()
}

pub(super) struct Process {
    child: Child,
    /// A thread writes, since a program that does not read would block us.
    input: Option<Sender<String>>,
    lines: Receiver<Vec<u8>>,
    /// The last line of its error output, once that is closed.
    last_words: Receiver<String>,
}

impl Process {
    /// One that is given a folder talks through files there, and what it prints is dropped.
    pub fn start(words: &[impl AsRef<OsStr>], folder: Option<&Path>) -> Result<Self> {
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(folder) = folder {
            command.current_dir(folder).env("PWD", folder).stdout(Stdio::null());
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let refusal = |why: std::io::Error| {
            Error::input(format!("cannot start `{}`: {why}", words[0].as_ref().display())).fix(
                "no shell is involved: give each word apart, as in cmd=[\"python3\",\"bot.py\"]",
            )
        };
        let mut child = {
            let mut running = running();
            let running = running.as_mut().ok_or_else(stopping)?;
            let child = command.spawn().map_err(refusal)?;
            running.processes.push(child.id());
            child
        };
        let (mut stdin, stderr) =
            child.stdin.take().zip(child.stderr.take()).expect("both are piped");
        let (input, to_write) = mpsc::channel::<String>();
        let ((line_read, lines), (all_said, last_words)) = (mpsc::sync_channel(0), mpsc::channel());
        thread::spawn(move || {
            to_write.iter().try_for_each(|text| stdin.write_all(text.as_bytes()))
        });
        if let Some(stdout) = child.stdout.take() {
            thread::spawn(move || read_lines(stdout).try_for_each(|line| line_read.send(line)));
        }
        thread::spawn(move || {
            let last = read_lines(stderr).filter(|line| !line.trim_ascii().is_empty()).last();
            last.map(|line| all_said.send(brief(&String::from_utf8_lossy(&line))))
        });
        Ok(Self { child, input: Some(input), lines, last_words })
    }

    /// A program that has gone is found out when its answer is missed.
    pub(super) fn send(&mut self, text: String) {
        let _ = self.input.as_ref().map(|input| input.send(text));
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    /// The next line that begins with `opening`. Others are passed over, so that a stray print does
    /// not put answers out of step with questions.
    pub(super) fn next_line(&mut self, opening: &str, clock: Clock<'_>) -> Result<String> {
        let (mut printed, mut stray) = (0, String::new());
        loop {
            let time_left = clock.time_left()?;
            let line = match self.lines.recv_timeout(time_left.min(HEED)) {
                Ok(line) => encoding_rs::UTF_8.decode(&line).0.into_owned(),
                Err(RecvTimeoutError::Timeout) if time_left > HEED => continue,
                Err(RecvTimeoutError::Timeout) => {
                    return Err(forfeit(clock.missed().cause().to_owned() + &stray));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(forfeit(self.how_it_ended() + &stray));
                }
            };
            // A blank line weighs as much as a full one, so that a flood of them is soon known.
            printed += line.len().max(1000);
            match line.trim() {
                _ if printed >= MAX_OUTPUT => return Err(forfeit("it flooded its output")),
                "" => {}
                text if text.starts_with(opening) => return Ok(line),
                text => stray = format!(": it printed `{}`, which is no JSON object", brief(text)),
            }
        }
    }

    pub(super) fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    pub(super) fn how_it_ended(&mut self) -> String {
        let (started, said) = (Instant::now(), self.last_words.recv_timeout(LAST_WORDS));
        let mut status = None;
        while status.is_none() && started.elapsed() < 2 * LAST_WORDS {
            thread::sleep(Duration::from_millis(1));
            status = self.child.try_wait().ok().flatten();
        }
        let how =
            status.map_or("closed its output".to_owned(), |status| format!("ended ({status})"));
        format!(
            "it {how} without a move{}",
            said.map(|said| format!(": {said}")).unwrap_or_default()
        )
    }
}

/// A line without end comes in pieces, so that it cannot fill the memory.
fn read_lines(pipe: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut reader = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let count = (&mut reader).take(MAX_OUTPUT as u64).read_until(b'\n', &mut line).ok()?;
        (count > 0).then_some(line)
    })
}

impl Drop for Process {
    fn drop(&mut self) {
        let id = self.child.id();
        end_group(id);
        if let Some(running) = running().as_mut() {
            running.processes.retain(|&other| other != id);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
