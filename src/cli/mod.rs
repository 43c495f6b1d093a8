//! A file for each subcommand: parse, call the library, print.

mod compare;
mod eval;
mod import;
mod init;
mod output;
mod plot;
mod replay;
mod signals;
mod sweep;
mod train;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use icelab::Lab;

use output::{Done, Output};

const EXAMPLES: &str = "\
To begin:
  icelab train ice-penguin
  icelab replay runs/ice-penguin
  icelab compare runs/ice-penguin heuristic optimal";

/// Train, replay, plot and compare reinforcement-learning agents on small games.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Train an agent, and save it with its learning curve in a new run folder
    Train(train::Arguments),
    /// Measure one agent, without exploration
    Eval(eval::Arguments),
    /// Play several agents on the same seeds, and say which is better
    Compare(compare::Arguments),
    /// Draw the learning curves of runs into a PNG or an SVG
    Plot(plot::Arguments),
    /// Watch an agent play an episode, with the value it gives each action
    Replay(replay::Arguments),
    /// Work out the best that can be done in an environment, exactly
    Solve {
        /// A spec such as road:view=2, a config file or a run folder
        env: String,
    },
    /// Train every setting of a config's [sweep] table with every seed
    Sweep(sweep::Arguments),
    /// Train runs again, and say whether each folder holds what its config gives
    Verify(verify::Arguments),
    /// Show a policy's exact value, and what holds its run back
    Inspect {
        /// A run folder
        run: std::path::PathBuf,
    },
    /// Show the environments, learners, agents and presets, with their keys
    List,
    /// Write a commented config to start from
    Init(init::Arguments),
    /// Make a run folder from a weight file of TDL2048+
    Import(import::Arguments),
}

pub fn run() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    dispatch(command, &Lab::new().on_solving(output::show_solving), Output { json })
        .map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

fn dispatch(command: Command, lab: &Lab, output: Output) -> Done {
    match command {
        Command::Train(arguments) => arguments.run(lab, output),
        Command::Eval(arguments) => arguments.run(lab, output),
        Command::Compare(arguments) => arguments.run(lab, output),
        Command::Plot(arguments) => arguments.run(lab, output),
        Command::Replay(arguments) => arguments.run(lab, output),
        Command::Solve { env } => output.result(&output::waiting("solving", || lab.solve(&env))?),
        Command::Import(arguments) => arguments.run(lab, output),
        Command::Sweep(arguments) => arguments.run(lab, output),
        Command::Verify(arguments) => arguments.run(lab, output),
        Command::Inspect { run } => {
            let inspection = output::waiting("inspecting", || lab.inspect(&run))?;
            output::notes(&inspection.notes);
            output.either(
                &inspection,
                &inspection.text(output::wants_colour() && console::colors_enabled()),
            )
        }
        Command::List => output.result(&lab.list()),
        Command::Init(arguments) => arguments.run(lab, output),
    }
}

/// A count as people write it: `1000`, `1_000` or `1e3`.
fn parse_count(text: &str) -> Result<u64, String> {
    let digits = text.replace('_', "");
    let from_float = || {
        digits
            .parse::<f64>()
            .ok()
            .filter(|count| count.fract() == 0.0 && (0.0..9e15).contains(count))
    };
    digits
        .parse()
        .ok()
        .or_else(|| from_float().map(|count| count as u64))
        .ok_or_else(|| "give a whole number, 0 or more".into())
}
