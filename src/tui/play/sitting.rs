//! A round whose agents think on threads of their own, so that the screen stays live.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use super::store;
use crate::base::error::Result;
use crate::env::rules::Action;
use crate::eval::agent_thread::AgentThread;
use crate::lab::Lab;
use crate::lab::play::round::Round;

pub(crate) struct Sitting {
    pub(super) lab: Arc<Lab>,
    round: Round,
    opponent: Option<AgentThread>,
    hinter: AgentThread,
}

/// For looking alone: whatever changes the round must also tell the agents.
impl Deref for Sitting {
    type Target = Round;

    fn deref(&self) -> &Round {
        &self.round
    }
}

impl Sitting {
    pub fn new(lab: &Arc<Lab>, round: Round) -> Self {
        let thinker = |agent: String| {
            let lab = Arc::clone(lab);
            let env = round.saved.env.clone();
            AgentThread::spawn(move || Ok(lab.environment_in(&env)?.enter(&agent)?.0))
        };
        let opponent = round.opponent().map(thinker);
        let hinter = thinker(round.hinter());
        Self { lab: Arc::clone(lab), round, opponent, hinter }
    }

    pub fn load(lab: &Arc<Lab>, slot: &str) -> Result<Self> {
        Ok(Self::new(lab, Round::resume(lab, store::load(slot)?)?))
    }

    pub fn save(&self, slot: &str) -> Result<()> {
        store::save(slot, &self.round.to_saved())
    }

    pub fn anew(&self, seed: u64) -> Result<Self> {
        Ok(Self::new(&self.lab, self.round.anew(&self.lab, seed)?))
    }

    pub fn play(&mut self, action: Action) -> Result<()> {
        self.round.play(action)?;
        self.hinter.is_thinking = false;
        Ok(())
    }

    pub fn undo(&mut self) -> Result<()> {
        self.round.undo()?;
        for thinker in self.opponent.iter_mut().chain([&mut self.hinter]) {
            thinker.is_thinking = false;
        }
        Ok(())
    }

    /// Lets the opponent think for up to `time`, if it is its turn, and gives any move that it made.
    pub fn let_opponent_move(&mut self, time: Duration) -> Result<Option<Action>> {
        let round = &mut self.round;
        let is_its_turn = !round.is_over() && !round.is_persons_turn();
        let Some(opponent) = self.opponent.as_mut().filter(|_| is_its_turn) else {
            return Ok(None);
        };
        if !opponent.is_thinking {
            opponent.ask(round.saved.seed, round.live.fork());
        }
        let Some(answer) = opponent.answer(time) else { return Ok(None) };
        round.take_answer(answer.map(|answer| answer.action))
    }

    pub fn ask_for_hint(&mut self) {
        self.round.saved.assisted = true;
        self.hinter.ask(self.round.saved.seed, self.round.live.fork());
    }

    pub fn awaits_hint(&self) -> bool {
        self.hinter.is_thinking
    }

    pub fn hint(&mut self, time: Duration) -> Option<Result<Action>> {
        Some(self.hinter.answer(time)?.map(|answer| answer.action))
    }
}
