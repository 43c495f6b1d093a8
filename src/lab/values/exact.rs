//! Exact values with a discount: the optimal ones, or an agent's.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::base::settings::Settings;
use crate::env::any::AnyEnv;
use crate::env::capability::ILLEGAL;
use crate::env::rules::Action;
use crate::lab::agents::AgentKind;
use crate::lab::environment::Environment;
use crate::learn::learner::Learned;
use crate::policy::agent::{Agent, Choice, Strategy};
use crate::policy::state::State;
use crate::registry::agents::BuiltInAgent;
use crate::registry::listed::{Listed, Scope};
use crate::search::mdp::Mdp;
use crate::search::stages;
use crate::search::sweeps::Sweeper;
use crate::search::values::ExactValues;

impl Environment<'_> {
    /// The values of the discounted problem with no step limit: those of the agent that `policy` names,
    /// or else the optimal ones.
    pub fn exact_values(
        &self,
        gamma: f64,
        policy: Option<&str>,
        deadline: Deadline,
    ) -> Result<ExactValues> {
        let listed = self.problem.list(Scope::Reachable, &deadline)?;
        let pi = self.policy_in(&listed, policy, &deadline)?;
        let mut sweeper = Sweeper::new(&listed.mdp, gamma, deadline, &|_, _| {});
        let values = stages::at_end(&mut sweeper, pi.as_deref(), None)?;
        Ok(ExactValues { values, keys: self.keys_of(&listed), starts: listed.mdp.starts.clone() })
    }

    /// State by state.
    pub(super) fn keys_of(&self, listed: &Listed) -> Vec<u64> {
        let mut env = self.problem.env(self.step_limit);
        let words = env.blank_key().len();
        let mut keys = vec![0; words * listed.mdp.state_count()];
        for (s, key) in keys.chunks_mut(words.max(1)).enumerate() {
            listed.states.place(s, &mut *env);
            env.write_key(key);
        }
        keys
    }

    /// The probability with which an agent takes each of the MDP's choices; `None` for the optimum.
    pub(in crate::lab) fn policy_in(
        &self,
        listed: &Listed,
        agent: Option<&str>,
        deadline: &Deadline,
    ) -> Result<Option<Vec<f64>>> {
        let Some(agent) = agent else { return Ok(None) };
        match self.lab.entrant(agent)?.kind {
            AgentKind::BuiltIn(BuiltInAgent::Optimal, _) => Ok(None),
            AgentKind::BuiltIn(BuiltInAgent::Random, _) => Ok(Some(listed.mdp.uniform_policy())),
            AgentKind::Learned(saved) => {
                self.check_fit(&saved)?;
                self.learned_policy_in(listed, self.restore(&saved)?, deadline).map(Some)
            }
            AgentKind::Function(_) | AgentKind::BuiltIn(BuiltInAgent::Program(_), _) => {
                Err(Error::input(format!(
                    "`{agent}` gives moves and not their probabilities, so it cannot be evaluated exactly"
                ))
                .fix("name a built-in agent or a run, or estimate its return with `icelab eval`"))
            }
            kind => self.policy_played_by(listed, &*self.strategy(&kind)?, deadline).map(Some),
        }
    }

    /// As it plays when it starts afresh in each state, with its own way to break ties.
    fn policy_played_by(
        &self,
        listed: &Listed,
        strategy: &dyn Strategy,
        deadline: &Deadline,
    ) -> Result<Vec<f64>> {
        let mut agent = strategy.agent();
        let probabilities = self.each_row(listed, deadline, &mut |env, row| {
            agent.begin(0);
            row.copy_from_slice(&agent.probabilities(env)?);
            Ok(())
        })?;
        Ok(policy_of(&listed.mdp, &probabilities, true))
    }

    /// For each state of [`exact_values`](Self::exact_values), whether an agent ever comes to it.
    pub(in crate::lab) fn visited_by(&self, strategy: &dyn Strategy) -> Result<Vec<bool>> {
        let deadline = self.deadline();
        let listed = self.problem.list(Scope::Reachable, &deadline)?;
        let pi = self.policy_played_by(&listed, strategy, &deadline)?;
        let mdp = &listed.mdp;
        let mut is_visited = vec![false; mdp.state_count()];
        let mut waiting: Vec<usize> = mdp.starts.iter().map(|&(_, s)| s as usize).collect();
        while let Some(s) = waiting.pop() {
            // An ending is past every state.
            if is_visited.get(s) != Some(&false) {
                continue;
            }
            is_visited[s] = true;
            for number in mdp.choice_numbers(s).filter(|&number| pi[number] > 0.0) {
                waiting
                    .extend(mdp.chances(mdp.choice(number).after).map(|next| next.state as usize));
            }
        }
        Ok(is_visited)
    }

    pub(in crate::lab) fn learned_policy_in(
        &self,
        listed: &Listed,
        learned: Learned,
        deadline: &Deadline,
    ) -> Result<Vec<f64>> {
        let is_stochastic =
            matches!(&learned, Learned::Policy { policy, .. } if policy.is_stochastic());
        Ok(policy_of(&listed.mdp, &self.learned_values(listed, learned, deadline)?, is_stochastic))
    }

    /// State by state, each action's value or, if the policy is stochastic, its probability.
    pub(super) fn learned_values(
        &self,
        listed: &Listed,
        learned: Learned,
        deadline: &Deadline,
    ) -> Result<Vec<f64>> {
        let Learned::Policy { policy, .. } = learned else {
            return self.ratings(listed, &*self.problem.play(learned)?, deadline);
        };
        let mut key = self.problem.env(self.step_limit).blank_key();
        self.each_row(listed, deadline, &mut |env, row| {
            policy.rate_legal(State::of(env, &mut key), row)
        })
    }

    /// What an agent that starts afresh in each state makes of each action.
    fn ratings(
        &self,
        listed: &Listed,
        strategy: &dyn Strategy,
        deadline: &Deadline,
    ) -> Result<Vec<f64>> {
        let mut agent = strategy.agent();
        agent.explain();
        self.each_row(listed, deadline, &mut |env, row| {
            agent.begin(0);
            let chosen = agent.act(env)?;
            match agent.action_values() {
                Some(values) => row.copy_from_slice(values),
                None => row[chosen] = 0.0,
            }
            Ok(())
        })
    }

    /// Has a row of numbers, which begin as minus infinity, written for each state.
    fn each_row(
        &self,
        listed: &Listed,
        deadline: &Deadline,
        write: WriteRow<'_>,
    ) -> Result<Vec<f64>> {
        let actions = listed.mdp.action_count;
        let mut env = self.problem.env(self.step_limit);
        let mut rows = vec![ILLEGAL; listed.mdp.state_count() * actions];
        for (s, row) in rows.chunks_mut(actions).enumerate() {
            deadline.check()?;
            listed.states.place(s, &mut *env);
            write(&*env, row)?;
        }
        Ok(rows)
    }

    pub(crate) fn is_listable(&self) -> bool {
        !self.entry.is_game && self.agent_names().contains(&"optimal")
    }

    /// An agent whose values are the optimal ones for a discount factor.
    pub(in crate::lab) fn discounted_oracle(
        &self,
        gamma: f64,
        deadline: Deadline,
    ) -> Result<Arc<dyn Strategy>> {
        let exact = self.exact_values(gamma, None, deadline)?;
        let rows = (0..exact.state_count()).map(|s| (exact.key(s).to_vec(), s)).collect();
        if exact.key(0).is_empty() {
            return Err(Error::input("its states have no keys"));
        }
        Ok(Arc::new(Oracle { exact, rows }))
    }
}

/// The discount factor of the returns that a run's `[learner]` learns; `None` if it counts steps instead.
pub(in crate::lab) fn discount_of(learner: &Settings) -> Option<f64> {
    let is = |key, value: &str| learner.text(key).is_ok_and(|text| text.as_deref() == Some(value));
    let counts_steps = is("kind", "td-ntuple") && is("reward", "steps");
    // A key of that name that is the learner's own may hold anything.
    (!counts_steps).then(|| learner.clone().number("gamma", 1.0, 0.0..=1.0).unwrap_or(1.0))
}

type WriteRow<'a> = &'a mut dyn FnMut(&dyn AnyEnv, &mut [f64]) -> Result<()>;

/// The probability of each of the MDP's choices, from a rating of each action. Ties are uniform.
pub(in crate::lab) fn policy_of(mdp: &Mdp, ratings: &[f64], are_probabilities: bool) -> Vec<f64> {
    let mut pi = Vec::with_capacity(mdp.choice_count());
    for (s, row) in ratings.chunks(mdp.action_count).enumerate() {
        let own = mdp.choices(s).iter().map(|choice| row[choice.action as usize]);
        let best = own.clone().fold(ILLEGAL, f64::max);
        let ties = own.clone().filter(|&rating| rating == best).count() as f64;
        pi.extend(own.map(|rating| {
            if are_probabilities { rating } else { f64::from(rating == best) / ties }
        }));
    }
    pi
}

struct Oracle {
    exact: ExactValues,
    rows: FxHashMap<Vec<u64>, usize>,
}

impl Strategy for Oracle {
    fn agent(&self) -> Box<dyn Agent + '_> {
        Box::new(OracleAgent { oracle: self, choice: Choice::new(0) })
    }
}

struct OracleAgent<'a> {
    oracle: &'a Oracle,
    choice: Choice,
}

impl Agent for OracleAgent<'_> {
    fn begin(&mut self, episode_seed: u64) {
        self.choice.begin(episode_seed);
    }

    fn act(&mut self, env: &dyn AnyEnv) -> Result<Action> {
        let mut key = env.blank_key();
        env.write_key(&mut key);
        let values = self.choice.blank(env.action_count());
        if let Some(&s) = self.oracle.rows.get(&key) {
            values.copy_from_slice(self.oracle.exact.action_values(s));
        }
        self.choice.best()
    }

    fn action_values(&self) -> Option<&[f64]> {
        Some(&self.choice.values)
    }
}
