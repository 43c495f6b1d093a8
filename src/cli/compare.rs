use std::path::PathBuf;

use icelab::Lab;

use super::eval::Episodes;
use super::output::{Done, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Two or more: run folders, or random, greedy, heuristic, optimal, expectimax:depth=3
    #[arg(required = true, value_name = "AGENT")]
    agents: Vec<String>,
    #[command(flatten)]
    episodes: Episodes,
    /// Also draw the means and intervals into this PNG
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let agents: Vec<&str> = self.agents.iter().map(String::as_str).collect();
        output.result(
            &self.episodes.play(|options| lab.compare(&agents, options, self.out.as_deref()))?,
        )
    }
}
