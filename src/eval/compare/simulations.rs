//! Made-up episodes, through all that `compare` does with real ones: how often equal agents are
//! told apart, how often unequal ones are, and how often intervals hold the truth.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::Comparison;
use super::pair::each_pair;
use super::round_robin::Tournament;
use super::sample::{Detail, Sample};
use crate::base::deadline::Deadline;
use crate::base::seed::Rng;
use crate::eval::info::EnvInfo;
use crate::eval::objective::Objective;
use crate::eval::play::Played;
use crate::stats::interval::Verdict;

/// A distribution of results.
#[derive(Clone, Copy)]
struct Shape {
    name: &'static str,
    draw: fn(&mut Rng) -> f64,
    mean: f64,
    deviation: f64,
    /// The chance of success in a maze, and that a game is not drawn.
    chance: f64,
}

const fn shape(name: &'static str, figures: [f64; 3], draw: fn(&mut Rng) -> f64) -> Shape {
    Shape { name, draw, mean: figures[0], deviation: figures[1], chance: figures[2] }
}

const SHAPES: [Shape; 6] = [
    shape("normal", [0.0, 1.0, 1.0], |rng| rng.sample(StandardNormal)),
    shape("coin", [0.5, 0.5, 0.5], |rng| f64::from(rng.random_bool(0.5))),
    shape("rare", [0.05, 0.218, 0.05], |rng| f64::from(rng.random_bool(0.05))),
    shape("ties", [1.0, 0.816, 0.3], |rng| f64::from(rng.random_range(0..3))),
    shape("lognormal", [1.6487, 2.161, 0.7], |rng| libm::exp(rng.sample(StandardNormal))),
    shape("loops", [-112.0, 194.0, 0.9], |rng| {
        if rng.random_bool(0.2) { -500.0 } else { f64::from(-13 - 2 * rng.random_range(0..3)) }
    }),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Returns,
    Maze,
    /// Each against one opponent.
    Games,
    RoundRobin,
    Sweep,
    MazeSweep,
    /// The first setting has three times the seeds.
    UnevenSweep,
    /// The first agent is one policy, and the others are settings of 8 seeds.
    SweepAndPolicy,
}

/// Each kind of verdict, and how many agents it is on.
const CASES: [(Kind, usize); 13] = [
    (Kind::Returns, 2),
    (Kind::Maze, 2),
    (Kind::Games, 2),
    (Kind::RoundRobin, 2),
    (Kind::Sweep, 2),
    (Kind::MazeSweep, 2),
    (Kind::UnevenSweep, 2),
    (Kind::SweepAndPolicy, 2),
    (Kind::Returns, 3),
    (Kind::Returns, 12),
    (Kind::Maze, 4),
    (Kind::RoundRobin, 4),
    (Kind::Sweep, 5),
];

struct Simulation {
    kind: Kind,
    shape: Shape,
    env: EnvInfo,
    rng: Rng,
}

impl Simulation {
    fn new(kind: Kind, shape: Shape) -> Self {
        let is_maze = matches!(kind, Kind::Maze | Kind::MazeSweep);
        let env = EnvInfo {
            kind: "",
            spec: String::new(),
            metrics: if is_maze { vec!["success".to_owned()] } else { Vec::new() },
            is_game: matches!(kind, Kind::Games | Kind::RoundRobin),
            objective: if is_maze { Objective::FewestSteps } else { Objective::Return },
        };
        Self { kind, shape, env, rng: Rng::seed_from_u64(1) }
    }

    /// An episode of an agent that is better than the usual by `lead` standard deviations.
    fn episode(&mut self, number: usize, lead: f64) -> Played {
        let Shape { draw, deviation, chance, .. } = self.shape;
        let result = draw(&mut self.rng) + lead * deviation;
        match self.kind {
            Kind::Maze | Kind::MazeSweep => {
                let gain = lead * (chance * (1.0 - chance)).sqrt();
                let is_hit = self.rng.random_bool((chance + gain).min(1.0));
                let steps = if is_hit { (50.0 - 5.0 * result / deviation).max(1.0) } else { 99.0 };
                let total_reward = f64::from(is_hit);
                let achieved = u64::from(is_hit);
                Played { total_reward, steps: steps as u64, achieved, ..Played::default() }
            }
            Kind::Games | Kind::RoundRobin => {
                let is_hit = self.rng.random_bool(chance);
                let first_move = if number.is_multiple_of(2) { 0.25 } else { -0.25 };
                let luck: f64 = self.rng.sample(StandardNormal);
                let result = (luck + first_move + lead).signum();
                Played { total_reward: if is_hit { result } else { 0.0 }, ..Played::default() }
            }
            _ => Played { total_reward: result, ..Played::default() },
        }
    }

    fn episodes(&mut self, count: usize, lead: f64) -> Vec<Played> {
        (0..count).map(|number| self.episode(number, lead)).collect()
    }

    fn policy(&mut self, episodes: usize, lead: f64) -> Sample {
        let played = self.episodes(episodes, lead);
        let play = |take: &mut dyn FnMut(&[Played])| {
            take(&played);
            Ok(())
        };
        Sample::collect(self.env.clone(), "", 0, episodes as u64, Detail::Paired, play).unwrap()
    }

    fn setting(&mut self, seeds: usize, episodes: usize, lead: f64) -> Sample {
        let runs: Vec<Sample> = (0..seeds).map(|_| self.policy(episodes, lead)).collect();
        Sample::over_seeds(String::new(), &runs)
    }

    /// The first agent has the `lead`. A sample is an episode, an opening or a seed.
    fn compare(&mut self, agents: usize, samples: usize, lead: f64) -> Comparison {
        let lead_of = |agent: usize| if agent == 0 { lead } else { 0.0 };
        if self.kind == Kind::RoundRobin {
            let mut tournament = Tournament::new(&self.env, agents, false);
            for (a, b) in each_pair(agents) {
                tournament.add([a, b], &self.episodes(2 * samples, lead_of(a)));
                tournament.end_match();
            }
            return tournament.result(vec![Default::default(); agents], &self.env, 0);
        }
        let sample = |agent: usize| match (self.kind, agent) {
            (Kind::UnevenSweep, 0) => self.setting(3 * samples, 1, lead),
            (Kind::Sweep | Kind::MazeSweep | Kind::UnevenSweep, _) => {
                self.setting(samples, 1, lead_of(agent))
            }
            (Kind::SweepAndPolicy, 1..) => self.setting(8, samples, 0.0),
            (Kind::Games, _) => self.policy(2 * samples, lead_of(agent)),
            _ => self.policy(samples, lead_of(agent)),
        };
        Comparison::of((0..agents).map(sample).collect(), &self.env, &Deadline::NONE).unwrap()
    }

    /// The share of comparisons that are `is_hit`. In all, the verdicts must agree with the intervals.
    fn rate(
        &mut self,
        rounds: usize,
        (agents, samples, lead): (usize, usize, f64),
        is_hit: fn(&Comparison) -> bool,
    ) -> f64 {
        let mut hits = 0;
        for _ in 0..rounds {
            let comparison = self.compare(agents, samples, lead);
            assert_agreement(&comparison);
            hits += usize::from(is_hit(&comparison));
        }
        hits as f64 / rounds as f64
    }
}

fn assert_agreement(comparison: &Comparison) {
    let verdict_of = |[low, high]: [f64; 2]| match (low > 0.0, high < 0.0) {
        (true, _) => Verdict::Better,
        (_, true) => Verdict::Worse,
        _ => Verdict::Undecided,
    };
    for pair in &comparison.pairs {
        let fewer_steps = pair.steps_ci95.map(|[low, high]| [-high, -low]);
        let shown = if pair.by_steps { fewer_steps } else { pair.ci95 };
        let score = pair.record.as_ref().map(|record| record.score_ci95.map(|end| end - 0.5));
        for interval in shown.into_iter().chain(score) {
            assert_eq!(verdict_of(interval), pair.verdict, "{pair:?}");
        }
        if comparison.pairs.len() == 1 {
            assert_eq!(pair.p_value < 0.05, pair.verdict != Verdict::Undecided, "{pair:?}");
        }
    }
}

fn has_any_verdict(comparison: &Comparison) -> bool {
    comparison.pairs.iter().any(|pair| pair.verdict != Verdict::Undecided)
}

fn check_false_verdicts(rounds: usize, sizes: &[usize]) {
    // What luck may add to a true rate of 5% in the worst of so many simulations.
    let allowance = 3.0 * (0.05 * 0.95 / rounds as f64).sqrt();
    for (kind, agents) in CASES {
        let mut rates = Vec::new();
        for shape in SHAPES {
            let mut simulation = Simulation::new(kind, shape);
            for &samples in sizes {
                let rate = simulation.rate(rounds, (agents, samples, 0.0), has_any_verdict);
                rates.push((rate, shape.name, samples));
            }
        }
        let mean = rates.iter().map(|rate| rate.0).sum::<f64>() / rates.len() as f64;
        let worst = rates.iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        println!("false verdicts, {kind:?} of {agents}: mean {mean:.4}, worst {worst:.4?}");
        assert!(mean <= 0.05 && worst.0 <= 0.05 + allowance);
    }
}

/// A lead of one standard deviation, with 40 samples.
fn check_power(rounds: usize) {
    for (kind, agents) in CASES {
        let is_found = |comparison: &Comparison| comparison.pairs[0].verdict == Verdict::Better;
        let rates = SHAPES
            .map(|shape| Simulation::new(kind, shape).rate(rounds, (agents, 40, 1.0), is_found));
        println!("real differences found, {kind:?} of {agents}: {rates:.3?}");
        assert!(rates[0] >= 0.6);
    }
}

/// Of the intervals that are given: a mean's, a difference's, and over seeds a mean's, the IQM's
/// and a difference's.
fn coverage(shape: Shape, samples: usize, rounds: usize) -> [f64; 5] {
    let mut episodes = Simulation::new(Kind::Returns, shape);
    let mut seeds = Simulation::new(Kind::Sweep, shape);
    let mut all: Vec<f64> = (0..40_000).map(|_| (shape.draw)(&mut seeds.rng)).collect();
    all.sort_unstable_by(f64::total_cmp);
    let iqm = all[10_000..30_000].iter().sum::<f64>() / 20_000.0;
    let mut counts = [[0.0; 2]; 5];
    for _ in 0..rounds {
        let by_episode = episodes.compare(2, samples, 1.0);
        let by_seed = seeds.compare(2, samples, 1.0);
        let setting = &by_seed.agents[1];
        let intervals = [
            (by_episode.agents[1].ci95, shape.mean),
            (by_episode.pairs[0].ci95, shape.deviation),
            (setting.ci95, shape.mean),
            (setting.seeds.as_ref().unwrap().iqm_ci95, iqm),
            (by_seed.pairs[0].ci95, shape.deviation),
        ];
        for ([covered, given], (interval, truth)) in counts.iter_mut().zip(intervals) {
            let Some([low, high]) = interval else { continue };
            *covered += f64::from(low <= truth + 1e-9 && truth - 1e-9 <= high);
            *given += 1.0;
        }
    }
    counts.map(|[covered, given]| covered / given)
}

/// Those of a share of successes, and of the score in a game.
fn bounded_coverage(shape: Shape, samples: usize, rounds: usize) -> [f64; 2] {
    // A lead of 1 beats the luck of 0.8944 of the games with the first move, and 0.7734 without.
    let result = shape.chance * (0.8944 + 0.7734 - 1.0);
    let cases = [(Kind::Maze, samples, 0.0, shape.chance), (Kind::Games, 2 * samples, 1.0, result)];
    cases.map(|(kind, episodes, lead, truth)| {
        let mut simulation = Simulation::new(kind, shape);
        let covers = |_: &usize| {
            let [low, high] = simulation.policy(episodes, lead).evaluation.ci95.unwrap();
            (low..=high).contains(&truth)
        };
        (0..rounds).filter(covers).count() as f64 / rounds as f64
    })
}

fn check_coverage(rounds: usize, sizes: &[usize]) {
    for &samples in sizes {
        let mut all = Vec::new();
        for shape in SHAPES {
            let open = coverage(shape, samples, rounds);
            let bounded = bounded_coverage(shape, samples, rounds);
            println!("coverage, {samples} of {}: {open:.3?} {bounded:.3?}", shape.name);
            all.extend(open.into_iter().chain(bounded));
        }
        all.retain(|coverage| !coverage.is_nan());
        // A few samples may miss a tail altogether, which no method can know.
        if samples >= 20 {
            assert!(all.iter().sum::<f64>() / all.len() as f64 >= 0.95);
            assert!(all.iter().all(|&coverage| coverage >= 0.88));
        }
    }
}

#[test]
fn equal_agents_are_seldom_told_apart() {
    check_false_verdicts(40, &[2, 7, 40]);
}

#[test]
fn real_differences_are_found() {
    check_power(20);
}

#[test]
fn intervals_hold_the_truth() {
    check_coverage(200, &[40]);
}

#[test]
#[ignore = "takes minutes: it gives the figures in docs/benchmarks.md"]
fn verdicts_at_length() {
    check_power(500);
    check_false_verdicts(2000, &[2, 3, 4, 5, 6, 8, 12, 20, 40, 100]);
}

#[test]
#[ignore = "takes minutes: it gives the figures in docs/benchmarks.md"]
fn intervals_at_length() {
    check_coverage(4000, &[5, 10, 20, 40, 200]);
}
