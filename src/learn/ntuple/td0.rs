//! TD(0) on afterstates (Szubert and Jaśkowski, 2014; Sutton and Barto, sections 6.8 and 9.3), written
//! plainly. V is the value of the afterstate X that a move leaves, and is linear in the weights w:
//!
//! ```text
//! δ ← R_chance + γ max_a [R(S′, a) + V(X(S′, a))] − V(X)
//! w ← w + α δ ∇V(X)
//! ```
//!
//! X selects n weights, and V(X) is their sum. Each moves by α δ / n, so that V(X) moves by α δ.
//!
//! `td-ntuple` runs the tuned loop in mod.rs, which also has λ, coherence and restarts. The test below
//! shows that without those it learns the same weights as this one, but for rounding.

use super::lookahead::Lookahead;
use super::network::Network;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::env::capability::{Cells, highest};
use crate::env::rules::Move;
use crate::env::simulator::{Env, Simulator, Status};
use crate::learn::episode::Rates;
use crate::policy::action_values::Valuation;

fn learn_episode<R: Cells>(
    v: &Network,
    env: &mut Simulator<R>,
    rates: Rates,
    rng: &mut Rng,
) -> Result<()> {
    let Rates { alpha, gamma, exploration, .. } = rates;
    let valuation = Valuation { gamma, ..Valuation::UNDISCOUNTED };
    let mut moves = Lookahead::new(env.action_count(), v);
    // `prepare` lists the moves from S, and `rate` gives each its R(S, a) + V(X(S, a)).
    moves.rate_frozen(env.rules(), env.state(), v, valuation);
    loop {
        let a = exploration.sample(moves.values(), rng)?;
        // The move, and the weights that its afterstate X selects.
        let (made, features) = moves.chosen(a, v);
        let x = features.to_vec();
        let v_x = moves.values()[a] - made.reward();
        // Chance takes X to S′.
        let chance = env.complete(made);
        // A move that ends the episode leaves no afterstate to learn of.
        if matches!(made, Move::End(..)) {
            return Ok(());
        }
        // A terminal S′ has value 0. A truncated one is bootstrapped from.
        let mut next_value = 0.0;
        if chance.status != Status::Terminated {
            next_value = highest(moves.rate_frozen(env.rules(), env.state(), v, valuation));
        }
        let td_error = chance.reward + gamma * next_value - v_x;
        v.adjust(&x, td_error, alpha);
        if chance.status != Status::Running {
            return Ok(());
        }
    }
}

#[test]
fn the_tuned_loop_learns_the_same_weights() {
    use super::features::Board;
    use crate::env::simulated::{Encoding, Simulated};
    use crate::env::twenty48::Twenty48;
    use crate::learn::cutoff::Cutoff;
    use crate::learn::episode::Episode;
    use crate::learn::hyperparameters::Hyperparameters;
    use crate::learn::schedule::{Counts, Horizon};
    use crate::policy::explore::Exploration;

    let mut settings = crate::testing::settings("tuples=[[0,1,2],[0,1,4,5]],gamma=0.9");
    let hyperparameters = Hyperparameters::read(&mut settings, 0, Horizon::NONE).unwrap();
    // Some episodes end, and the others are truncated.
    let mut env = Simulator::new(Twenty48::default()).with_step_limit(150);
    let plain =
        Network::read(&Board::of(env.rules()), &mut settings, &hyperparameters, false).unwrap();
    let mut tuned = super::build(env.rules(), hyperparameters, &mut settings).unwrap();
    let rates = Rates {
        alpha: 0.1,
        gamma: 0.9,
        exploration: Exploration::EpsilonGreedy(0.2),
        done: Counts::default(),
    };
    let stop = Default::default();
    let mut truncated = 0;
    let mut tuned_env = Simulated {
        simulator: env.clone(),
        encoding: Encoding::NONE,
        is_game: false,
        change: None,
    };
    for episodes in 0..30 {
        let rates = Rates { done: Counts { episodes, steps: 0 }, ..rates };
        let mut episode =
            Episode::begin(&mut tuned_env, &mut [], 0, rates, Cutoff::new(&stop, None));
        env = episode.env.simulator().clone();
        learn_episode(&plain, &mut env, rates, &mut episode.rng.clone()).unwrap();
        tuned.learn_episode(&mut episode).unwrap();
        truncated += u32::from(env.status() == Status::Truncated);

        // The tuned loop adds the last two updates of a terminated episode in the other order.
        let saved = [plain.save(), tuned.save_policy().unwrap()];
        assert!(saved[0].0["indices"] == saved[1].0["indices"]);
        let weights = saved.each_ref().map(|saved| saved.get::<f32>("weights").unwrap());
        for (plain, tuned) in weights[0].iter().zip(&weights[1]) {
            assert!((plain - tuned).abs() <= 1e-5 * plain.abs().max(1.0), "{plain} {tuned}");
        }
        // Else the rounding would in time break a tie the other way.
        plain.load(&saved[1]).unwrap();
    }
    assert!((1..30).contains(&truncated), "{truncated}");
}
