//! What to change about a poor policy, where its logs show no single cause.

use super::advice::{Model, Remedy, Setup, USUAL_GAMMA};
use crate::base::number;
use crate::eval::diagnosis::Exact;

/// Below this, a discount factor looks fewer than ten steps ahead.
const SHORT_SIGHTED_GAMMA: f64 = 0.9;
/// From this on, a learning rate lets single steps reorder the actions.
pub(super) const NOISY_ALPHA: f64 = 0.1;
/// Below this, a value needs hundreds of visits to arrive.
const SLOW_ALPHA: f64 = 0.02;

pub(super) fn explore_more() -> Remedy {
    let schedule = "{start=1,end=0.05,over=0.8}";
    Remedy::set_for_longer("exploration.epsilon", schedule, "explore more, and for longer")
}

/// A table's learning rates and first values say nothing of these.
fn for_weights(setup: &Setup) -> Vec<Remedy> {
    let mut remedies = Vec::new();
    if setup.has_high_alpha() {
        remedies.push(setup.lower_alpha());
    } else if setup.has_low_alpha() {
        remedies.push(setup.higher_alpha());
    }
    if setup.learner == "dqn" && setup.exploration.most < 0.05 {
        remedies.push(explore_more());
    }
    remedies.push(setup.train_longer());
    remedies
}

/// For each cause of a poor policy that this config leaves room for.
pub(super) fn for_poor_policy(setup: &Setup, exact: Option<&Exact>) -> Vec<Remedy> {
    let mut remedies = Vec::new();
    if setup.gamma < SHORT_SIGHTED_GAMMA {
        let why = format!("with gamma at {}, later rewards hardly count", setup.gamma);
        remedies.push(Remedy::set_for_longer("learner.gamma", USUAL_GAMMA, why));
    }
    if setup.model != Model::Table {
        remedies.extend(for_weights(setup));
        return remedies;
    }
    if setup.learner.ends_with("sarsa") && setup.exploration.last > 0.0 {
        let why = format!(
            "{} is on-policy, and so learns what is best while {} is {}; Q-learning learns \
             what is best without exploration",
            setup.learner,
            setup.exploration_name,
            number::short(setup.exploration.last)
        );
        remedies.push(Remedy::set("learner.kind", "q-learning", why));
    }
    // Double Q-learning underestimates, and so gives up on an action early whatever its `init`.
    let best = exact.map_or(f64::INFINITY, |exact| exact.optimal_return);
    let is_optimistic = setup.init.is_some_and(|init| init >= best);
    if setup.exploration.most < 0.05 && !is_optimistic
        || setup.exploration.most < 0.5 && setup.learner == "double-q"
    {
        remedies.push(explore_more());
    }
    if remedies.is_empty() && setup.is_brief() {
        return vec![setup.train_longer()];
    }
    let is_maze = exact.is_some_and(|exact| exact.shortest_route.is_some());
    match setup.alpha {
        Some(alpha) if alpha.last >= NOISY_ALPHA && !is_maze => {
            let why = format!(
                "with alpha still at {}, any chance keeps the values unsettled",
                alpha.last
            );
            let schedule = format!("{{start={},end=0.005,over=1.0}}", alpha.most.min(0.5));
            remedies.push(Remedy::set_for_longer("learner.alpha", schedule, why));
        }
        Some(alpha) if alpha.most < SLOW_ALPHA => {
            let why = format!("with alpha at {}, the values move slowly", alpha.most);
            let schedule = "{start=0.2,end=0.005,over=1.0}";
            remedies.push(Remedy::set_for_longer("learner.alpha", schedule, why));
        }
        _ => {}
    }
    if remedies.is_empty() {
        remedies.push(setup.train_longer());
    }
    remedies
}
