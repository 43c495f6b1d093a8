use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::thread::sleep;
use std::time::Duration;

use console::Term;
use icelab::{Frame, Lab, Moment, Replay, Status};
use serde_json::json;

use super::output::{self, Done, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A run folder, or random, greedy, heuristic, optimal, expectimax:depth=3
    agent: String,
    /// A spec such as road:view=2, a config file or a run folder [default: the run's own]
    #[arg(long)]
    env: Option<String>,
    /// The seed of the evaluation
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = super::parse_count)]
    seed: u64,
    /// Which episode of that evaluation, from 0
    #[arg(long, value_name = "I", default_value_t = 0, value_parser = super::parse_count)]
    episode: u64,
    /// Milliseconds that each step stays on screen [default: 500 at first, quickening to 100]
    #[arg(long, value_name = "MS", value_parser = super::parse_count)]
    delay: Option<u64>,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let replay = output::waiting("preparing", || lab.replay(&self.agent, self.env.as_deref()))?;
        if output.json {
            return self.print_json(&replay, output);
        }
        let term = Term::buffered_stdout();
        let heading = format!("{} on {}", replay.agent(), replay.env());
        if term.is_term() && std::env::var_os("TERM").is_none_or(|term| term != "dumb") {
            self.animate(&replay, &term, &heading)
        } else {
            let mut pipe = BufWriter::new(io::stdout().lock());
            writeln!(pipe, "{heading}")?;
            self.play(&replay, |frame| {
                if frame.moment == Moment::Moving { Ok(()) } else { write!(pipe, "\n{frame}") }
            })?;
            Ok(pipe.flush()?)
        }
    }

    /// Draws each frame over the last, and leaves the final one on the screen.
    fn animate(&self, replay: &Replay, term: &Term, heading: &str) -> Done {
        let colour = output::wants_colour() && console::colors_enabled();
        term.write_line(heading)?;
        let mut drawn = 0;
        self.play(replay, |frame| {
            let (rows, columns) = term.size();
            // A line that wraps or scrolls away could not be drawn over.
            let lines = frame.lines(
                usize::from(columns).saturating_sub(1),
                usize::from(rows).saturating_sub(2),
                colour,
            );
            term.move_cursor_up(drawn)?;
            for line in &lines {
                term.clear_line()?;
                term.write_line(line)?;
            }
            term.clear_to_end_of_screen()?;
            term.flush()?;
            drawn = lines.len();
            sleep(self.pause(frame));
            Ok(())
        })
    }

    /// Slow enough to follow a route of eight moves, fast enough to sit through a thousand.
    fn pause(&self, frame: &Frame) -> Duration {
        let step = Duration::from_millis(
            self.delay.unwrap_or(500u64.saturating_sub(10 * frame.step).max(100)),
        );
        match frame.moment {
            Moment::Choosing => step,
            Moment::Moving => step / 10,
            _ => Duration::ZERO,
        }
    }

    fn print_json(&self, replay: &Replay, output: Output) -> Done {
        let mut result = json!({ "env": replay.env(), "agent": replay.agent(), "seed": self.seed, "episode": self.episode });
        let (mut actions, mut values) = (Vec::new(), Vec::new());
        self.play(replay, |frame| {
            if frame.moment == Moment::Choosing {
                actions.extend(
                    frame
                        .actions
                        .iter()
                        .find(|action| action.chosen)
                        .map(|action| action.name.clone()),
                );
                values.push(frame.actions.iter().map(|action| action.value).collect::<Vec<_>>());
            } else if let Moment::Over(status) = frame.moment {
                result["return"] = frame.total_reward.into();
                result["steps"] = frame.step.into();
                result["truncated"] = (status == Status::Truncated).into();
            }
            Ok(())
        })?;
        (result["actions"], result["values"]) = (actions.into(), values.into());
        output.result(&result)
    }

    /// Plays until the episode ends or `show` cannot write.
    fn play(&self, replay: &Replay, mut show: impl FnMut(&Frame) -> io::Result<()>) -> Done {
        let mut shown = Ok(());
        replay.play(self.seed, self.episode, |frame| {
            shown = show(frame);
            if shown.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(shown?)
    }
}
