use std::path::PathBuf;

use crate::Lab;
use crate::report::table::Format;

use super::eval::Episodes;
use super::output::{self, Done, Failure, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// Run or sweep folders, or random, greedy, heuristic, optimal, expectimax, alphabeta, mcts, program
    #[arg(required = true, value_name = "AGENT")]
    agents: Vec<String>,
    #[command(flatten)]
    episodes: Episodes,
    /// Also draw the means and their confidence intervals into this PNG or SVG
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Give an agent that cannot play its row and its reason, and go on
    #[arg(long)]
    keep_going: bool,
    /// How to print the table
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Arguments {
    pub fn run(self, lab: &Lab, output: Output) -> Done {
        let agents: Vec<&str> = self.agents.iter().map(String::as_str).collect();
        let mut comparison = self.episodes.play(|options| {
            let mut options = options.clone();
            options.keep_going = self.keep_going;
            options.finds_exact_values = output.json || self.format == Format::Csv;
            lab.compare(&agents, &options, self.out.as_deref())
        })?;
        if output.json && self.format != Format::Text {
            comparison.notes.push("--format has no effect with --json".to_owned());
        }
        let text = if self.format == Format::Text {
            comparison.to_string()
        } else {
            comparison.table(self.format)
        };
        output.either(&comparison, &text)?;
        output::notes(&comparison.notes);
        if comparison.failures.is_empty() { Ok(()) } else { Err(Failure::Reported(1)) }
    }
}
