//! One game that people play, apart from how it is shown.

use super::saved::{Player, Saved};
use super::scores::Score;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::names;
use crate::base::number;
use crate::base::seed::Stream;
use crate::env::any::AnyEnv;
use crate::env::rules::Action;
use crate::env::simulator::Status;
use crate::game::rules::Side;
use crate::lab::Lab;
use crate::registry::guide::Guide;

pub(crate) const LEVELS: [&str; 4] = ["easy", "medium", "hard", "expert"];

pub(crate) struct Round {
    /// Without its moves, which are in `history`.
    pub saved: Saved,
    pub kind: &'static str,
    /// The environment and its settings.
    pub title: String,
    pub guide: Guide,
    /// The environment's notes, when it was first read.
    pub notes: Vec<String>,
    pub live: Box<dyn AnyEnv>,
    /// Each move, and who made it.
    pub history: Vec<(Action, Side)>,
    /// Why the opponent gave up.
    forfeit: Option<String>,
}

/// The spec that a level stands for; any other agent is its own.
fn agent_for(level: &str, guide: &Guide) -> String {
    match LEVELS.iter().position(|known| names::same(known, level)) {
        Some(0) => "greedy".to_owned(),
        Some(1) => "heuristic".to_owned(),
        Some(level) => format!("{}:ms={}", guide.expert, if level == 2 { 50 } else { 1500 }),
        None => level.to_owned(),
    }
}

impl Round {
    /// Of `players`, an environment for one takes the first person.
    pub fn new(
        lab: &Lab,
        env: &str,
        mut players: Vec<Player>,
        hints_from: Option<&str>,
        seed: u64,
    ) -> Result<Self> {
        let environment = lab.environment(env)?;
        let entry = environment.entry;
        if !entry.is_game {
            if players.iter().any(|player| player.agent.is_some()) {
                return Err(environment.has_no_opponent());
            }
            players.truncate(1);
        }

        // Those that were named are tried now, so that a slip is an error and not a lost game.
        for agent in players.iter().filter_map(|player| player.agent.as_deref()).chain(hints_from) {
            environment.enter(&agent_for(agent, &entry.guide)).map_err(
                |error| match names::nearest(agent, &LEVELS) {
                    Some(level) => error.fix(format!("did you mean `{level}`?")),
                    None => error,
                },
            )?;
        }
        let (env, hints_from) =
            (environment.config(), hints_from.map_or_else(|| entry.expert(), str::to_owned));
        let round = Self::resume(
            lab,
            Saved {
                env,
                rules_version: entry.rules_version,
                players,
                hints_from,
                seed,
                moves: Vec::new(),
                assisted: false,
            },
        )?;
        Ok(Self { notes: environment.notes, ..round })
    }

    pub fn resume(lab: &Lab, mut saved: Saved) -> Result<Self> {
        let mut environment = lab.environment_in(&saved.env)?;
        let (entry, moves) = (environment.entry, std::mem::take(&mut saved.moves));
        let agents: Vec<&String> = saved.players.iter().flat_map(|player| &player.agent).collect();
        if saved.rules_version != entry.rules_version
            || saved.players.len() != entry.players()
            || agents.len() >= saved.players.len()
        {
            return Err(Error::input(format!(
                "the saved game does not fit the rules of `{}`",
                entry.name
            ))
            .fix("begin a new one"));
        }
        let (live, guide) = (environment.live(None)?, entry.guide);
        // People play without random openings.
        environment.resolved.remove("openings");
        let title = environment.to_string().trim_end_matches(':').to_owned();
        let mut round = Self {
            saved,
            kind: entry.name,
            title,
            guide,
            notes: Vec::new(),
            live,
            history: Vec::new(),
            forfeit: None,
        };
        round.rewind(0)?;
        let names: Vec<String> =
            (0..round.live.action_count()).map(|action| round.live.action_name(action)).collect();
        for name in moves {
            let damaged = || {
                Error::input(format!("the saved game is damaged: `{name}` cannot be played"))
                    .fix("begin a new one")
            };
            round
                .play(names.iter().position(|known| *known == name).ok_or_else(damaged)?)
                .map_err(|_| damaged())?;
        }
        Ok(round)
    }

    /// The same players at another game.
    pub fn anew(&self, lab: &Lab, seed: u64) -> Result<Self> {
        Self::resume(lab, Saved { seed, assisted: false, ..self.saved.clone() })
    }

    pub fn to_saved(&self) -> Saved {
        let moves = self.history.iter().map(|&(action, _)| self.live.action_name(action)).collect();
        Saved { moves, ..self.saved.clone() }
    }

    /// The spec of the agent that plays, if one does.
    pub fn opponent(&self) -> Option<String> {
        let level = self.saved.players.iter().find_map(|player| player.agent.as_ref())?;
        Some(agent_for(level, &self.guide))
    }

    /// The spec of the agent that gives hints.
    pub fn hinter(&self) -> String {
        agent_for(&self.saved.hints_from, &self.guide)
    }

    pub fn is_game(&self) -> bool {
        self.saved.players.len() > 1
    }

    pub fn is_over(&self) -> bool {
        self.live.status() != Status::Running || self.forfeit.is_some()
    }

    pub fn player(&self, side: Side) -> &Player {
        &self.saved.players[side as usize]
    }

    pub fn is_persons_turn(&self) -> bool {
        !self.is_over() && self.player(self.live.side()).agent.is_none()
    }

    pub fn play(&mut self, action: Action) -> Result<()> {
        let side = self.live.side();
        self.live.step(action)?;
        self.history.push((action, side));
        Ok(())
    }

    /// Keeps the first `moves`. The seed stays, so taking a move back brings no new luck.
    fn rewind(&mut self, moves: usize) -> Result<()> {
        self.history.truncate(moves);
        // Episode 0 of an evaluation, so that a person can be set beside an agent.
        self.live.reset(Stream::EvaluationEpisode.seed(self.saved.seed, 0));
        self.forfeit = None;
        self.history.iter().try_for_each(|&(action, _)| self.live.step(action).map(drop))
    }

    /// Takes back a person's last move, and all since.
    pub fn undo(&mut self) -> Result<()> {
        let last = self.history.iter().rposition(|&(_, side)| self.player(side).agent.is_none());
        self.rewind(last.ok_or_else(|| Error::input("there is no move to take back"))?)?;
        self.saved.assisted = true;
        Ok(())
    }

    /// Makes the move that the opponent chose, and gives it; or ends the game, if it forfeits.
    pub fn take_answer(&mut self, answer: Result<Action>) -> Result<Option<Action>> {
        match answer {
            Err(error) if error.kind() == ErrorKind::Forfeit => {
                self.forfeit = Some(error.cause().to_owned());
                Ok(None)
            }
            answer => {
                let action = answer?;
                self.play(action).map(|()| Some(action))
            }
        }
    }

    pub fn winner(&self) -> Option<Side> {
        let by_play =
            Side::BOTH.into_iter().find(|side| side.sign() * self.live.total_reward() > 0.0);
        self.forfeit.as_ref().map(|_| self.live.side().other()).or(by_play)
    }

    /// Whose turn it is, or how it ended.
    pub fn standing(&self) -> String {
        let called =
            |side: Side| format!("{} ({})", self.player(side).name, self.player(side).symbol);
        let score = format!(
            "{} after {}",
            number::short(self.live.total_reward()),
            number::counted(self.live.steps(), "move")
        );
        match (self.is_game(), self.is_over(), self.winner()) {
            (false, false, _) => format!("Score {score}"),
            (false, true, _) if self.live.status() == Status::Truncated => {
                format!("The step limit is reached: {score}")
            }
            (false, true, _) => format!("The game is over: {score}"),
            (true, false, _) => format!("{} to move", called(self.live.side())),
            (true, true, None) => "A draw".to_owned(),
            (true, true, Some(side)) => match &self.forfeit {
                Some(why) => format!("{} wins: the other forfeits, as {why}", called(side)),
                None => format!("{} wins", called(side)),
            },
        }
    }

    /// Which list of high scores it belongs in.
    pub fn league(&self) -> String {
        let opponent = self.saved.players.iter().find_map(|player| player.agent.as_ref());
        opponent.map_or(self.title.clone(), |agent| format!("{} against {agent}", self.title))
    }

    /// What a finished game may enter there: any score but 0, or a win over an agent.
    pub fn score(&self) -> Option<Score> {
        let beats_an_agent = |side: &Side| self.player(side.other()).agent.is_some();
        let (side, score) = if self.is_game() {
            (self.winner().filter(beats_an_agent)?, 1.0)
        } else {
            (Side::First, self.live.total_reward())
        };
        let moves = self.history.iter().filter(|made| made.1 == side).count() as u64;
        (score != 0.0).then(|| Score {
            name: self.player(side).name.clone(),
            score,
            moves,
            assisted: self.saved.assisted,
        })
    }
}
