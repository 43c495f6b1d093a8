//! The problems of Sutton and Barto's book and of courses, with defaults with which each learns.

use super::entry::Entry;
use super::guide::Guide;
use super::problem::Problem;
use crate::env::finite::gridworld::{self, Gridworld};
use crate::env::finite::{
    Finite, RuleOfThumb, bandit, blackjack, car_rental, gambler, maximization_bias, random_walk,
};
use crate::env::short_corridor::ShortCorridor;

pub(super) fn all() -> Vec<Entry> {
    vec![
        grid(),
        bandit(),
        blackjack(),
        random_walk(),
        gambler(),
        car_rental(),
        maximization_bias(),
        short_corridor(),
    ]
}

/// What every problem with numbered states can do.
pub(super) fn finite(rules: Finite, defaults: &'static str) -> Problem<Finite> {
    Problem::new(rules).tabular(defaults).listable().observed().gridded()
}

fn grid() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.5, end = 0.002, decay = 'exponential' }, gamma = 0.99 }
        exploration.epsilon = { start = 1.0, end = 0.05, over = 0.8 }
        train.steps = 1e6
        eval.episodes = 100";
    const GUIDE: Guide = Guide::new(
        "optimal",
        &[
            "map=cs188",
            "map=bridge",
            "map=discount",
            "map=jumps",
            "map=corners",
            "map=windy",
            "map=windy,moves=king",
            "map=dyna",
        ],
        "Walk (@) to an exit: a number, which is its reward. With noise, a move may go to one side; \
         wind (shown below the map) carries you along its column; and any move from a capital \
         letter jumps to its small one.",
    );
    let about = "a gridworld with walls, exits, noise and wind";
    let entry = Entry::new("grid", about, gridworld::KEYS, |settings| {
        let Gridworld { rules, earlier } = gridworld::from_settings(settings)?;
        let problem = finite(rules, DEFAULTS).evaluation(Finite::evaluate);
        Ok(match earlier {
            Some((earlier, steps)) => problem.preceded_by(earlier, steps).into(),
            None => problem.into(),
        })
    })
    .policy_ignores(&[
        "noise",
        "step_reward",
        "bump_reward",
        "wind",
        "gusts",
        "jumps",
        "change_at",
        "gamma",
    ])
    .guided(GUIDE);
    Entry { name_shown_as: "map", palette: Some(&gridworld::PALETTE), ..entry }
}

fn bandit() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.2, end = 0.005, decay = 'exponential' }, gamma = 1.0 }
        exploration.epsilon = { start = 1.0, end = 0.1, over = 0.5 }
        train = { episodes = 10000, exact_curves = true }
        eval.episodes = 1000";
    const GUIDE: Guide = Guide::new(
        "optimal",
        &["arms=3", "seed=1", "noise=0.1"],
        "Pull an arm. Each pays a hidden value of its own, plus noise. One pull is one episode, and \
         the values stay the same from one to the next.",
    );
    let entry = Entry::new(
        "bandit",
        "find the best of several arms with noisy rewards",
        bandit::KEYS,
        |settings| Ok(finite(bandit::from_settings(settings)?, DEFAULTS).into()),
    )
    .policy_ignores(&["mean", "spread", "noise"]);
    Entry { draws_from_run_seed: true, ..entry.guided(GUIDE) }
}

fn random_walk() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.2, end = 0.002, decay = 'exponential' }, gamma = 1.0 }
        exploration.epsilon = 0.0
        train.episodes = 5000
        eval.episodes = 1000";
    const GUIDE: Guide = Guide::new(
        "optimal",
        &["states=19,left_reward=-1"],
        "Each step goes left or right by the toss of a coin, until it reaches an end. There is \
         nothing to choose: the task is to predict what each state is worth.",
    );
    let about = "predict where a walk by coin tosses will end";
    Entry::new("random-walk", about, random_walk::KEYS, |settings| {
        Ok(finite(random_walk::from_settings(settings)?, DEFAULTS).into())
    })
    .policy_ignores(&["left_reward", "right_reward"])
    .guided(GUIDE)
}

fn blackjack() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.1, end = 0.0005, decay = 'exponential' }, gamma = 1.0 }
        exploration.epsilon = { start = 1.0, end = 0.2, over = 0.8 }
        train.episodes = 2e6
        eval.episodes = 100000";
    const GUIDE: Guide = Guide::new(
        "optimal",
        &["sab=false,natural=true"],
        "Hit to take a card, or stick. Come nearer to 21 than the dealer, without going over. A usable \
         ace counts 11 until it must count 1. The dealer hits until 17.",
    );
    Entry::new(
        "blackjack",
        "hit or stick against the dealer, as in Gymnasium",
        blackjack::KEYS,
        |settings| {
            Ok(finite(blackjack::from_settings(settings)?, DEFAULTS)
                .heuristic(|_| RuleOfThumb)
                .into())
        },
    )
    .policy_ignores(&["start"])
    .guided(GUIDE)
}

fn gambler() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.2, end = 0.002, decay = 'exponential' }, gamma = 1.0 }
        exploration.epsilon = { start = 1.0, end = 0.2, over = 0.8 }
        train.episodes = 2e6
        eval.episodes = 10000";
    const GUIDE: Guide = Guide::new(
        "optimal",
        &["goal=16", "heads=0.25", "heads=0.55"],
        "Stake some of your capital on a coin: heads wins as much again, and tails loses it. Reach the \
         goal before you have nothing left.",
    );
    Entry::new("gambler", "stake on a biased coin to reach a goal", gambler::KEYS, |settings| {
        Ok(finite(gambler::from_settings(settings)?, DEFAULTS).heuristic(|_| RuleOfThumb).into())
    })
    .policy_ignores(&["heads", "start"])
    .guided(GUIDE)
}

fn car_rental() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.3, end = 0.003, decay = 'exponential' }, gamma = 0.9, init = 500.0 }
        exploration.epsilon = { start = 1.0, end = 0.2, over = 0.8 }
        train.steps = 10e6
        eval.episodes = 1000";
    const GUIDE: Guide = Guide::new(
        "optimal",
        &["cars=10"],
        "Each night, move cars from the first location to the second, or with a negative number back, \
         for 2 each. By day, each car that is asked for and there earns 10. The second location has \
         more requests and fewer returns.",
    );
    let about = "move cars between two rental locations overnight";
    Entry::new("car-rental", about, car_rental::KEYS, |settings| {
        Ok(finite(car_rental::from_settings(settings)?, DEFAULTS).heuristic(|_| RuleOfThumb).into())
    })
    .policy_ignores(&["move_cost", "rent", "requests", "returns", "gamma"])
    .guided(GUIDE)
}

fn maximization_bias() -> Entry {
    const DEFAULTS: &str = "
        learner = { alpha = { start = 0.1, end = 0.001, decay = 'exponential' }, gamma = 1.0 }
        exploration.epsilon = { start = 1.0, end = 0.1 }
        train.episodes = 100000
        eval.episodes = 1000";
    const GUIDE: Guide = Guide::new(
        "optimal",
        &["actions=2"],
        "From A, go right and end with nothing, or left to B. Every action in B ends with a noisy \
         reward, whose mean is a small loss.",
    );
    let about = "a noisy loss that Q-learning takes for a gain";
    Entry::new("maximization-bias", about, maximization_bias::KEYS, |settings| {
        Ok(finite(maximization_bias::from_settings(settings)?, DEFAULTS).into())
    })
    .policy_ignores(&["mean", "noise"])
    .guided(GUIDE)
}

/// It has no keys, since they would show a learner the square that the observation hides.
fn short_corridor() -> Entry {
    const DEFAULTS: &str = "
        learner.gamma = 1.0
        train.episodes = 1000
        eval.episodes = 1000";
    const GUIDE: Guide = Guide::new(
        "optimal",
        &[],
        "Walk to the goal (G). Each step costs 1, and on the marked square (~) left and right are swapped. A \
         learner cannot tell the squares apart.",
    );
    Entry::new(
        "short-corridor",
        "a corridor that only a stochastic policy gets through",
        &[],
        |_| Ok(Problem::new(ShortCorridor).listable().observed().with_defaults(DEFAULTS).into()),
    )
    .guided(GUIDE)
}
