use std::fs::{self, File};
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::output::Done;
use crate::agent::erased::Contestant;
use crate::agent::live::Live;
use crate::agent::outside::tournament::{self, LETTERS};
use crate::base::text::Text;
use crate::{Error, Lab, Result, Status};

const QUESTION_FILE: &str = "configuration.txt";
const ANSWER_FILE: &str = "mouvements.txt";
const POLL: Duration = Duration::from_millis(2);
const MAX_QUESTION: u64 = 1 << 16;

#[derive(clap::Args)]
pub struct Arguments {
    /// Any agent for 2048; the default answers within 100 ms
    #[arg(default_value = "expectimax:ms=30")]
    agent: String,
    /// The player's name: three letters
    #[arg(long, default_value = "BOB", value_parser = parse_name)]
    name: String,
    /// Stay running, and play through configuration.txt and mouvements.txt in this folder
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
}

fn parse_name(text: &str) -> std::result::Result<String, &'static str> {
    let fits = text.len() == 3 && text.bytes().all(|letter| letter.is_ascii_alphanumeric());
    fits.then(|| text.to_owned()).ok_or("give three letters, as in BOB")
}

struct Bot {
    contestant: Contestant,
    live: Box<dyn Live>,
}

impl Bot {
    fn new(lab: &Lab, agent: &str, env: &str) -> Result<Self> {
        let (contestant, _, environment) = lab.place(agent, Some(env))?;
        Ok(Self { contestant, live: environment.live(None)? })
    }

    /// `None` if no move is left.
    fn answer(&self, number: u64) -> Result<Option<&'static str>> {
        if self.live.status() != Status::Running {
            return Ok(None);
        }
        let mut adviser = self.contestant.adviser();
        adviser.begin(number)?;
        Ok(Some(LETTERS[adviser.advise(&*self.live)?]))
    }
}

impl Arguments {
    pub fn run(self, lab: &Lab) -> Done {
        if let Some(folder) = &self.files {
            return Ok(self.play_by_files(lab, folder)?);
        }
        let (number, position) =
            tournament::read_question(&read_question(io::stdin().take(MAX_QUESTION))?)?;
        let size = (
            position.split(';').next().unwrap_or_default().split(',').count(),
            position.split(';').count(),
        );
        let env = if (2..=6).contains(&size.0) && (2..=6).contains(&size.1) {
            format!("2048:size={}x{}", size.0, size.1)
        } else {
            "2048".to_owned()
        };
        let mut bot = Bot::new(lab, &self.agent, &env)?;
        bot.live.set_position(&position)?;
        // A referee may ask once more when the game is over, and any move then does.
        Ok(writeln!(io::stdout(), "{} {}", self.name, bot.answer(number)?.unwrap_or(LETTERS[0]))?)
    }

    /// Ends when the game that it has played in does.
    fn play_by_files(&self, lab: &Lab, folder: &Path) -> Result<()> {
        fs::read_dir(folder)
            .map_err(|error| Error::reading(folder, &error).fix("name the referee's folder"))?;
        let (mut bot, path) = (Bot::new(lab, &self.agent, "2048")?, folder.join(ANSWER_FILE));
        let failed = |error: io::Error| Error::writing(&path, error);
        let begin = || {
            File::create(&path)
                .and_then(|mut file| {
                    file.write_all(format!("{}\n", self.name).as_bytes()).map(|()| file)
                })
                .map_err(failed)
        };
        let (mut answers, mut last) = (begin()?, None);
        loop {
            std::thread::sleep(POLL);
            // The referee may be halfway through writing it, so only a whole question counts.
            let text = Text::read(&folder.join(QUESTION_FILE))
                .ok()
                .filter(|text| text.content.trim_end().ends_with(';'));
            let question = text.and_then(|text| tournament::read_question(&text.content).ok());
            let Some((number, _)) = question.filter(|(number, position)| {
                last != Some(*number) && bot.live.set_position(position).is_ok()
            }) else {
                continue;
            };
            if last > Some(number) {
                answers = begin()?;
            }
            match bot.answer(number)? {
                Some(letter) => {
                    answers.write_all(format!("{number} {letter}\n").as_bytes()).map_err(failed)?
                }
                None if last.is_some() => return Ok(()),
                None => continue,
            }
            last = Some(number);
        }
    }
}

/// A referee may keep the pipe open, so this stops after the usual board unless more has come with it.
fn read_question(input: impl Read) -> io::Result<String> {
    let (mut input, mut text) = (io::BufReader::new(input), Vec::new());
    while input.read_until(b';', &mut text)? > 0 {
        let count = |mark: u8| text.iter().filter(|&&byte| byte == mark).count();
        if (count(b';'), count(b',')) == (4, 12) && input.buffer().trim_ascii().is_empty() {
            break;
        }
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}
