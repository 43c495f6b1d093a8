//! The referee's end of the tournament's file form: a question in one file, answers in another.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{self, Path, PathBuf};
use std::thread;
use std::time::Duration;

use super::forfeit;
use super::process::{self, Clock, MAX_OUTPUT, Process, Scratch};
use super::tournament::{self, ANSWER_FILE, QUESTION_FILE};
use crate::base::error::{Error, Result};

/// A quick program is heard at once, and a slow one is not polled to its cost.
const SHORTEST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

/// A program that runs in a folder of its own for one game.
pub(super) struct FilePlayer {
    // Before the folder, so that it has ended when that is removed.
    process: Process,
    folder: Scratch,
    /// The last answer, and where in the file it begins.
    last_answer: (Vec<u8>, u64),
}

impl FilePlayer {
    /// The first question is there before it starts.
    pub fn start(command: &[String], question: &str) -> Result<Self> {
        let folder = Scratch::new()?;
        let path = folder.path().join(QUESTION_FILE);
        fs::write(&path, question).map_err(|error| Error::writing(&path, error))?;
        #[cfg(unix)]
        link_working_folder(folder.path());
        let mut words: Vec<PathBuf> =
            command.iter().map(|word| as_seen_from(folder.path(), word)).collect();
        // Systems differ in the folder from which they find a program's relative path.
        if words[0].components().count() > 1 {
            words[0] = path::absolute(&command[0]).unwrap_or_else(|_| words[0].clone());
        }
        let process = Process::start(&words, Some(folder.path()))?;
        Ok(Self { process, folder, last_answer: (Vec::new(), 0) })
    }

    /// By renaming, so that the program never reads half a question.
    pub fn ask(&self, question: &str, clock: Clock<'_>) -> Result<()> {
        let draft = self.folder.path().join(".question");
        let path = self.folder.path().join(QUESTION_FILE);
        // Windows refuses while the program has the file open.
        while let Err(error) = fs::write(&draft, question).and_then(|()| fs::rename(&draft, &path))
        {
            if clock.time_left()?.is_zero() {
                return Err(forfeit(format!("its {QUESTION_FILE} cannot be written: {error}")));
            }
            thread::sleep(LONGEST_PAUSE);
        }
        Ok(())
    }

    /// The name of the action on the line for this move. Other lines are passed over.
    pub fn answer(&mut self, number: u64, clock: Clock<'_>) -> Result<&'static str> {
        let mut pause = SHORTEST_PAUSE;
        loop {
            // Before reading, since it may answer just in time, or answer and end.
            let has_ended = self.process.has_ended();
            let is_late = clock.time_left()?.is_zero();
            let (bytes, mut offset) = self.unread().unwrap_or_default();
            let mut last_line = String::new();
            for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                let text = encoding_rs::UTF_8.decode(line).0;
                let first_word = text.split_whitespace().next();
                if first_word.is_some_and(|word| word.parse() == Ok(number)) {
                    let answer = tournament::read_answer(&text, "a move number");
                    // The rest of a line may be still to come.
                    if answer.is_ok() || line.ends_with(b"\n") {
                        self.last_answer = (line.to_vec(), offset);
                        return answer;
                    }
                }
                if first_word.is_some() {
                    last_line = text.into_owned();
                }
                offset += line.len() as u64;
            }
            if bytes.len() >= MAX_OUTPUT {
                return Err(forfeit(format!("it flooded {ANSWER_FILE}")));
            }
            if has_ended {
                return Err(forfeit(self.process.how_it_ended()));
            }
            if is_late {
                let found = match process::brief(&last_line).as_str() {
                    "" => format!(
                        "it has written nothing to {ANSWER_FILE} in the folder it was started in"
                    ),
                    line => format!("the last line of {ANSWER_FILE} is `{line}`"),
                };
                return Err(clock.missed().and(found));
            }
            thread::sleep(pause);
            pause = LONGEST_PAUSE.min(2 * pause);
        }
    }

    /// The answers from the last one on, or all if the file was written anew; and where they begin.
    fn unread(&self) -> io::Result<(Vec<u8>, u64)> {
        let path = self.folder.path().join(ANSWER_FILE);
        // To open a pipe would block.
        if !path.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let mut file = File::open(path)?;
        let mut read_from = |offset: u64| -> io::Result<(Vec<u8>, u64)> {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(offset))?;
            (&file).take(MAX_OUTPUT as u64).read_to_end(&mut bytes)?;
            Ok((bytes, offset))
        };
        let (line, offset) = &self.last_answer;
        let unread = read_from(*offset)?;
        if unread.0.starts_with(line) { Ok(unread) } else { read_from(0) }
    }
}

fn is_protocol_file(name: &Path) -> bool {
    [QUESTION_FILE, ANSWER_FILE].iter().any(|file| name.as_os_str().eq_ignore_ascii_case(file))
}

/// So that the program finds its modules and weights, which its command does not name.
#[cfg(unix)]
fn link_working_folder(folder: &Path) {
    for entry in std::env::current_dir().and_then(fs::read_dir).into_iter().flatten().flatten() {
        if !is_protocol_file(entry.file_name().as_ref()) {
            // If a link is missing, the program's own error says what it could not find.
            let _ = std::os::unix::fs::symlink(entry.path(), folder.join(entry.file_name()));
        }
    }
}

/// A word of the command, made absolute if it is a path that `folder` does not lead to.
fn as_seen_from(folder: &Path, word: &str) -> PathBuf {
    let path = Path::new(word);
    let is_out_of_reach = path.starts_with("..") || !folder.join(path).exists();
    if path.exists() && is_out_of_reach && !is_protocol_file(path) {
        return path::absolute(path).unwrap_or_else(|_| path.to_owned());
    }
    path.to_owned()
}
