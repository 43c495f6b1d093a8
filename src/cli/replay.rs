use std::io::{self, BufWriter, Seek, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::SpooledTempFile;

use super::eval::Episodes;
use super::output::{self, Done, Output};
use crate::eval::frame::{ActionValue, Frame, Moment};
use crate::lab::replay::{Replay, Which};
use crate::report::picture::Animation;
use crate::tui::{self, screen};
use crate::{Error, Lab, Status};

/// A list of the JSON that grows beyond this many bytes waits in a file.
const MAX_HELD_BYTES: usize = 8 << 20;
const MAX_GIF_STEPS: u64 = 3000;
const GIF_ENDING: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Arguments {
    /// A run folder, or random, greedy, heuristic, optimal, expectimax, alphabeta, mcts, program
    agent: String,
    #[command(flatten)]
    evaluation: Episodes,
    /// Which episode of that evaluation: its number from 0, best or worst
    #[arg(long, value_name = "I", default_value = "0", value_parser = parse_which)]
    episode: Which,
    /// Begin at the first mistake, where the optimal values are known
    #[arg(long)]
    mistake: bool,
    /// Milliseconds that each step stays [default: 500 at first, quickening to 100; 700 in a game; 20 to 100 in a control task]
    #[arg(long, value_name = "MS", value_parser = super::parse_count)]
    delay: Option<u64>,
    /// Save the episode as an animation, instead of showing it
    #[arg(long, value_name = "FILE")]
    gif: Option<PathBuf>,
}

fn parse_which(text: &str) -> Result<Which, String> {
    match text {
        "best" => Ok(Which::Best),
        "worst" => Ok(Which::Worst),
        _ => super::parse_count(text)
            .map(Which::Number)
            .map_err(|fix| format!("{fix}; or best, or worst")),
    }
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        if let Some(file) = self.gif.as_ref().filter(|file| {
            !file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gif"))
        }) {
            return Err(Error::input(format!("{} does not end in .gif", file.display()))
                .fix("name a GIF")
                .into());
        }
        let replay =
            self.evaluation.play(|options| lab.replay(&self.agent, options, self.episode))?;
        output::notes(&replay.notes);
        let step = self.delay.map(|delay| Duration::from_millis(delay.min(3_600_000)));
        if let Some(file) = &self.gif {
            return save_gif(&replay, file, step, self.mistake, output);
        }
        if output.json {
            return write_json(&replay);
        }
        if screen::is_available() {
            let last = tui::replay::show(replay, step, self.mistake)?;
            if let Some(frame) = last {
                writeln!(io::stdout(), "{}", frame.heading())?;
            }
            return Ok(());
        }
        let mut pipe = BufWriter::new(io::stdout().lock());
        let mut written = Ok(());
        writeln!(pipe, "{}", replay.heading())?;
        play(&replay, self.mistake, |frame| {
            written =
                if frame.moment == Moment::Moving { Ok(()) } else { write!(pipe, "\n{frame}") };
            written.is_ok()
        })?;
        Ok(written.and_then(|()| pipe.flush())?)
    }
}

/// Shows frames for as long as `show` gives true. The last is shown even if there was no mistake.
fn play(
    replay: &Replay,
    from_mistake: bool,
    mut show: impl FnMut(&Frame) -> bool,
) -> crate::Result<()> {
    let mut has_begun = !from_mistake;
    replay.play(|frame| {
        has_begun |= frame.mistake().is_some();
        let is_last = matches!(frame.moment, Moment::Over(_));
        if is_last && !has_begun {
            output::notes(&["no mistake was found where the optimal values are known".to_owned()]);
        }
        if !(has_begun || is_last) || show(frame) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })
}

fn save_gif(
    replay: &Replay,
    file: &Path,
    step: Option<Duration>,
    from_mistake: bool,
    output: Output,
) -> Done {
    let mut animation = None;
    let mut steps = 0;
    let record = |frame: &Frame| {
        let time = if matches!(frame.moment, Moment::Over(_)) {
            GIF_ENDING
        } else {
            tui::replay::pause(frame, step)
        };
        animation.get_or_insert_with(|| Animation::new(frame)).add(frame, time);
        steps += u64::from(frame.moment == Moment::Choosing);
        steps < MAX_GIF_STEPS
    };
    output::waiting("drawing", || play(replay, from_mistake, record))?;
    animation.map_or(Ok(()), |animation| animation.save(file))?;
    if steps == MAX_GIF_STEPS {
        output::notes(&[format!("the GIF ends after {MAX_GIF_STEPS} steps")]);
    }
    output.either(
        &json!({ "file": file.to_string_lossy(), "episode": replay.episode, "steps": steps }),
        &format!("Wrote {}\n", output::quoted(file)),
    )
}

/// The lists by step are written out as they grow, so that an episode of any length fits in memory.
fn write_json(replay: &Replay) -> Done {
    let mut result = json!({ "env": replay.env, "agent": replay.agent, "seed": replay.seed, "episode": replay.episode });
    let mut lists = ["actions", "choices", "values", "probabilities", "optimal"]
        .map(|key| (key, BufWriter::new(SpooledTempFile::new(MAX_HELD_BYTES))));
    let mut first_mistake = None;
    let mut separator = "";
    let mut written = Ok(());
    play(replay, false, |frame| {
        if frame.moment == Moment::Choosing {
            let each = |of: fn(&ActionValue) -> Value| frame.actions.iter().map(of).collect();
            let row = [
                json!(frame.chosen().map(|action| &action.name)),
                each(|action| json!(action.name)),
                each(|action| json!(action.value)),
                each(|action| json!(action.probability)),
                each(|action| json!(action.optimal)),
            ];
            let mut items = lists.iter_mut().zip(row);
            written = items.try_for_each(|((_, list), item)| write!(list, "{separator}{item}"));
            separator = ",";
            first_mistake = first_mistake.or(frame.mistake().map(|_| frame.step));
        } else if let Moment::Over(status) = frame.moment {
            result["return"] = frame.total_reward.into();
            result["steps"] = frame.step.into();
            result["truncated"] = (status == Status::Truncated).into();
            result["forfeit"] = json!(frame.forfeit);
        }
        written.is_ok()
    })?;
    written?;
    result["first_mistake"] = json!(first_mistake);
    if let Some(opponent) = &replay.opponent {
        result["vs"] = json!(opponent);
    }
    result["notes"] = json!(replay.notes);

    let members = result.to_string();
    let mut pipe = BufWriter::new(io::stdout().lock());
    pipe.write_all(members.strip_suffix('}').unwrap_or_default().as_bytes())?;
    for (key, mut list) in lists {
        write!(pipe, ",\"{key}\":[")?;
        list.rewind()?;
        io::copy(list.get_mut(), &mut pipe)?;
        write!(pipe, "]")?;
    }
    writeln!(pipe, "}}")?;
    Ok(pipe.flush()?)
}
