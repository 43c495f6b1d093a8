use std::fs::{self, File};
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::output::{self, Done};
use crate::base::text::Text;
use crate::env::any::AnyEnv;
use crate::eval::outside::tournament;
use crate::eval::outside::tournament::{ANSWER_FILE, LETTERS, QUESTION_FILE};
use crate::policy::agent::Strategy;
use crate::{Error, Lab, Result, Status};
use std::sync::Arc;

const POLL: Duration = Duration::from_millis(2);
/// How long a question that may be the usual board half written must stay the same.
const SETTLING: Duration = Duration::from_secs(1);
const USUAL_SIZE: (usize, usize) = (4, 4);
const MAX_QUESTION: u64 = 1 << 16;

#[derive(clap::Args)]
pub struct Arguments {
    /// Any agent for 2048; the default answers within 100 ms
    #[arg(default_value = "expectimax:ms=30")]
    agent: String,
    /// The player's name: three characters
    #[arg(long, default_value = "BOB", value_parser = parse_name)]
    name: String,
    /// Stay running, and play through configuration.txt and mouvements.txt in this folder
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,
}

fn parse_name(text: &str) -> std::result::Result<String, &'static str> {
    let is_visible = |letter: char| !letter.is_whitespace() && !letter.is_control();
    let fits = text.chars().count() == 3 && text.chars().all(is_visible);
    fits.then(|| text.to_owned()).ok_or("give three characters and no space, as in BOB")
}

/// The width and the height of a position, or the usual ones if no board has those.
fn size_of_board(position: &str) -> (usize, usize) {
    let width = position.split(';').next().unwrap_or_default().split(',').count();
    let height = position.split(';').count();
    if [width, height].iter().all(|side| (2..=6).contains(side)) {
        (width, height)
    } else {
        USUAL_SIZE
    }
}

struct Bot {
    strategy: Arc<dyn Strategy>,
    live: Box<dyn AnyEnv>,
    size: (usize, usize),
}

impl Bot {
    fn new(lab: &Lab, agent: &str, size: (usize, usize)) -> Result<Self> {
        let env = format!("2048:size={}x{}", size.0, size.1);
        let (strategy, _, environment) = lab.place(agent, Some(&env))?;
        output::notes(&environment.notes);
        Ok(Self { strategy, live: environment.live(None)?, size })
    }

    /// `None` if no move is left.
    fn answer(&self, number: u64) -> Result<Option<&'static str>> {
        if self.live.status() != Status::Running {
            return Ok(None);
        }
        let mut agent = self.strategy.agent();
        agent.begin(number);
        Ok(Some(LETTERS[agent.act(&*self.live)?]))
    }
}

impl Arguments {
    pub fn run(self, lab: &Lab) -> Done {
        if let Some(folder) = &self.files {
            return Ok(self.play_by_files(lab, folder)?);
        }
        let (number, position) =
            tournament::read_question(&read_question(io::stdin().take(MAX_QUESTION))?)?;
        let mut bot = Bot::new(lab, &self.agent, size_of_board(&position))?;
        bot.live.set_position(&position)?;
        // A referee may ask once more when the game is over, and any move then does.
        Ok(writeln!(io::stdout(), "{} {}", self.name, bot.answer(number)?.unwrap_or(LETTERS[0]))?)
    }

    /// Ends when the game that it has played in does.
    fn play_by_files(&self, lab: &Lab, folder: &Path) -> Result<()> {
        fs::read_dir(folder)
            .map_err(|error| Error::reading(folder, &error).fix("name the referee's folder"))?;
        // Ready before the first question: for the usual board, or else for its run's own.
        let mut bot = Bot::new(lab, &self.agent, USUAL_SIZE).or_else(|error| {
            let own = lab.place(&self.agent, None).ok().filter(|own| own.2.entry.name == "2048");
            let position = own.ok_or(error)?.2.live(None)?.situation().position;
            Bot::new(lab, &self.agent, size_of_board(&position))
        })?;
        let path = folder.join(ANSWER_FILE);
        let failed = |error: io::Error| Error::writing(&path, error);
        let begin = || {
            File::create(&path)
                .and_then(|mut file| {
                    file.write_all(format!("{}\n", self.name).as_bytes()).map(|()| file)
                })
                .map_err(failed)
        };
        let mut answers = begin()?;
        let mut last = None;
        let mut seen = (String::new(), Instant::now());
        loop {
            std::thread::sleep(POLL);
            // The referee may be halfway through writing it, so only a whole question counts.
            let text = Text::read(&folder.join(QUESTION_FILE))
                .ok()
                .filter(|text| text.content.trim_end().ends_with(';'));
            let question = text.and_then(|text| tournament::read_question(&text.content).ok());
            let Some((number, position)) = question.filter(|question| last != Some(question.0))
            else {
                continue;
            };
            if position != seen.0 {
                seen = (position.clone(), Instant::now());
            }
            let size = size_of_board(&position);
            let may_be_partial = size.0 == bot.size.0 && size.1 < bot.size.1;
            if size != bot.size
                && last.is_none()
                && (!may_be_partial || seen.1.elapsed() > SETTLING)
            {
                bot = Bot::new(lab, &self.agent, size)?;
            }
            if bot.live.set_position(&position).is_err() {
                continue;
            }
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
    Ok(encoding_rs::UTF_8.decode(&text).0.into_owned())
}
