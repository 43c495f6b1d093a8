//! A two-player game together with what can be done with it.

use super::any_problem::AnyProblem;
use super::beginning;
use super::contest::AsGame;
use super::problem::Problem;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::settings::Settings;
use crate::game::rules::{Game, Learnable};
use crate::game::turns::Turns;

const MAX_OPENINGS: u64 = 1000;

/// A [`Game`] and what the lab may do with it. As it is, every agent can play it and `solve` can
/// try it. Make an [`AnyProblem`] of it with `.into()`.
pub struct GameProblem<G: Game>(Problem<Turns<G>>);

impl<G: Game> GameProblem<G> {
    /// Reads `position`, `moves` and `openings`. `openings` is the default for the last: enough random
    /// moves that two fixed players do not repeat one game, and too few to decide it.
    pub fn new(game: G, settings: &mut Settings, openings: u64) -> Result<Self> {
        if game.action_count() > u16::MAX.into() {
            return Err(Error::new(ErrorKind::Rules, "a game can have 65,535 moves at most"));
        }
        let rules = Turns::new(game);
        let start = beginning::read(&*rules.game, rules.first_position(), settings)?;
        let rules = rules.starting_at(start);
        let usual = if start.is_some() { 0 } else { openings };
        let openings = settings.count("openings", usual, 0..=MAX_OPENINGS)?;
        if openings > usual {
            beginning::check_openings(&*rules.game, start, openings, settings);
        }
        Ok(Self(Problem { contest: Some((Box::new(AsGame), openings)), ..Problem::new(rules) }))
    }

    /// Lets every learner train on it, with defaults as for [`Problem::tabular`], and lets other
    /// programs observe it.
    #[must_use]
    pub fn learnable(self, tabular: &'static str, ntuple: &'static str) -> Self
    where
        G: Learnable,
    {
        let problem = self.0.tabular(tabular).ntuple(ntuple);
        Self(Problem { encoding: Turns::observed(problem.encoding), ..problem })
    }
}

impl<G: Game> From<GameProblem<G>> for AnyProblem {
    fn from(game: GameProblem<G>) -> Self {
        game.0.into()
    }
}
