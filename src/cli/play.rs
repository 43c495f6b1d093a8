use std::io;
use std::sync::Arc;

use super::output::{self, Done};
use crate::base::{names, seed};
use crate::lab::play::round::Round;
use crate::tui::play::sitting::Sitting;
use crate::tui::play::{self, lines, store};
use crate::tui::screen;
use crate::{Error, Lab};

#[derive(clap::Args)]
pub struct Arguments {
    /// A spec such as connect-four or 2048:size=5x5, a config file or a run folder [default: a menu]
    env: Option<String>,
    /// In a game, the opponent: easy, medium, hard, expert, or any agent [default: another person]
    #[arg(long, value_name = "AGENT")]
    vs: Option<String>,
    /// Let the opponent begin
    #[arg(long, requires = "vs")]
    second: bool,
    /// The agent that gives hints
    #[arg(long, value_name = "AGENT", requires = "env")]
    hints: Option<String>,
    /// Play episode 0 of the evaluation with this seed [default: a new one each time]
    #[arg(long, value_name = "N", value_parser = super::parse_count, requires = "env")]
    seed: Option<u64>,
    /// Resume a saved game
    #[arg(long, value_name = "NAME", conflicts_with_all = ["env", "vs"])]
    load: Option<String>,
}

impl Arguments {
    pub fn run(self, lab: &Arc<Lab>) -> Done {
        let round = output::waiting("preparing", || self.round(lab))?;
        if screen::is_available() {
            return Ok(play::on_screen(lab, round)?);
        }
        let no_menu = || {
            Error::input("the menu needs a terminal")
                .fix("name what to play, as in `icelab play tictactoe --vs medium`")
        };
        let round = round.ok_or_else(no_menu)?;
        output::notes(&round.notes);
        Ok(lines::play(round, io::stdin().lock(), &mut io::stdout())??)
    }

    fn round(&self, lab: &Arc<Lab>) -> crate::Result<Option<Sitting>> {
        if let Some(slot) = &self.load {
            return Sitting::load(lab, slot).map(Some);
        }
        let mut players = store::preferences().players.to_vec();
        let opponent = self
            .vs
            .as_ref()
            .filter(|agent| !["human", "person"].iter().any(|word| names::same(word, agent)));
        if let Some(agent) = opponent {
            (players[1].name, players[1].agent) = (agent.clone(), Some(agent.clone()));
            if self.second {
                (players[0].symbol, players[1].symbol) = (players[1].symbol, players[0].symbol);
                players.reverse();
            }
        }
        // A run carries its game.
        let Some(env) = self.env.as_ref().or(opponent) else { return Ok(None) };
        Round::new(
            lab,
            env,
            players,
            self.hints.as_deref(),
            self.seed.unwrap_or_else(seed::from_clock),
        )
        .map(|round| Some(Sitting::new(lab, round)))
    }
}
