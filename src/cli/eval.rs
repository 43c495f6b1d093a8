use crate::{EvalOptions, Lab};

use super::output::{self, Done, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// A run folder, or random, greedy, heuristic, optimal, expectimax, alphabeta, mcts, program
    agent: String,
    #[command(flatten)]
    episodes: Episodes,
}

/// Which episodes to play: shared by `eval`, `compare` and `replay`.
#[derive(clap::Args)]
pub struct Episodes {
    /// A spec such as road:view=2, a config file or a run folder [default: the run's own]
    #[arg(long)]
    env: Option<String>,
    /// In a game, the agent to play against [default: heuristic; in compare, each other]
    #[arg(long, value_name = "AGENT")]
    vs: Option<String>,
    /// Episodes for each agent, or games for each pair
    #[arg(long, value_name = "N", default_value_t = EvalOptions::default().episodes, value_parser = super::parse_count)]
    episodes: u64,
    /// Picks the episodes
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = super::parse_count)]
    seed: u64,
    /// Threads to play on; the results are the same [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let evaluation = self.episodes.play(|options| lab.evaluate(&self.agent, options))?;
        output.result(&evaluation)?;
        output::notes(&evaluation.notes);
        Ok(())
    }
}

impl Episodes {
    /// Runs `play` with these options and a progress bar.
    pub fn play<T>(&self, play: impl FnOnce(&EvalOptions<'_>) -> T) -> T {
        let bar = output::progress_bar(
            self.episodes,
            "{msg} [{wide_bar}] {human_pos}/{human_len}  {eta} left",
        );
        // Moving the bar reads the clock, which costs more than a short episode.
        let stride = self.episodes.div_ceil(1000);
        let on_progress = |agent: &str, finished: u64| {
            if finished == 1 {
                bar.reset();
                bar.set_message(agent.replace(char::is_control, "?"));
            }
            if finished.is_multiple_of(stride) {
                bar.set_position(finished);
            }
        };
        let options = EvalOptions {
            env: self.env.clone(),
            vs: self.vs.clone(),
            episodes: self.episodes,
            seed: self.seed,
            threads: self.threads,
            on_progress: Some(&on_progress),
            keeps_returns: false,
            ..EvalOptions::default()
        };
        play(&options)
    }
}
