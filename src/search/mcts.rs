//! Monte Carlo tree search by UCT (Kocsis and Szepesvári, 2006), with proven results (Winands,
//! Björnsson and Saito, 2008). Each simulation adds one position and makes a random rollout.

use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

use super::leaf_evaluator::LeafEvaluator;
use crate::base::clock::Instant;
use crate::base::cpu::at_full_speed;
use crate::base::deadline::Deadline;
use crate::base::seed::Rng;
use crate::env::rules::Action;
use crate::game::bits::below;
use crate::game::rules::{Game, Side, Turn};
use crate::game::turns::Turns;

const SIMULATIONS_BETWEEN_CLOCK_READS: u64 = 16;

/// By a parent's visits N, the sqrt(ln N) of UCB1.
static SQRT_LOG: LazyLock<Vec<f32>> = LazyLock::new(|| (0..4096).map(sqrt_log).collect());

fn sqrt_log(visits: u32) -> f32 {
    libm::logf(visits.max(1) as f32).sqrt()
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// New ones for each move.
    pub simulations: u64,
    pub time: Option<Duration>,
    /// The exploration constant c of UCB1, for results from -1 to 1.
    pub exploration: f32,
    pub memory_mb: u64,
}

/// A move. Its values are for the side that makes it.
#[derive(Clone, Copy, Default)]
struct Node {
    total: f64,
    mean: f32,
    /// One over the square root of the visits.
    inverse_sqrt_visits: f32,
    visits: u32,
    first_child: u32,
    child_count: u16,
    /// The children that have been visited, which come first.
    tried: u16,
    action: u16,
    proven: Option<i8>,
}

impl Node {
    #[inline(always)]
    fn children(&self) -> Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.child_count)
    }

    #[inline(always)]
    fn record(&mut self, result: f32) {
        self.visits += 1;
        self.total += f64::from(result);
        if self.proven.is_none() {
            let share = 1.0 / self.visits as f32;
            self.mean = self.total as f32 * share;
            self.inverse_sqrt_visits = share.sqrt();
        }
    }

    /// A move that is lost is never chosen again while another is left.
    #[inline(always)]
    fn prove(&mut self, result: i8) {
        self.proven = Some(result);
        self.inverse_sqrt_visits = 0.0;
        self.mean = if result < 0 { f32::MIN } else { result.into() };
    }
}

pub(crate) struct Mcts<'a, G: Game> {
    limits: Limits,
    evaluator: Option<LeafEvaluator<'a, G>>,
    /// The root, and then each node's children together.
    nodes: Vec<Node>,
    /// Where the part of the tree that is kept for the next move is copied to.
    spare: Vec<Node>,
    root: Option<G::Position>,
    /// The nodes of a simulation, each with the side that its values are for.
    path: Vec<(usize, Side)>,
    deadline: Deadline,
}

impl<'a, G: Game> Mcts<'a, G> {
    /// An evaluator's values replace the random rollouts.
    pub fn new(
        limits: Limits,
        evaluator: Option<LeafEvaluator<'a, G>>,
        deadline: Deadline,
    ) -> Self {
        Self {
            limits,
            evaluator,
            nodes: Vec::new(),
            spare: Vec::new(),
            root: None,
            path: Vec::new(),
            deadline,
        }
    }

    pub fn forget(&mut self) {
        self.root = None;
    }

    /// Gives the move to play, and writes the mean result of each that was tried.
    pub fn choose(
        &mut self,
        rules: &Turns<G>,
        position: &G::Position,
        rng: &mut Rng,
        values: &mut [f64],
    ) -> Option<Action> {
        let side = rules.game.turn(position).mover()?;
        let started = Instant::now();
        self.move_root(&rules.game, position);
        if self.nodes[0].child_count == 0 {
            self.expand(rules, 0, position);
        }
        self.nodes[0].proven = None;
        for child in self.nodes[0].children() {
            let turn = rules.game.turn(&rules.game.play(position, self.nodes[child].action.into()));
            if turn == Turn::Won(side) {
                values[usize::from(self.nodes[child].action)] = 1.0;
                return Some(self.nodes[child].action.into());
            }
        }
        at_full_speed(
            #[inline(always)]
            || {
                for done in 1..=self.limits.simulations {
                    self.simulate(rules, position, side, rng);
                    let is_up = done.is_multiple_of(SIMULATIONS_BETWEEN_CLOCK_READS)
                        && (self.deadline.is_stopped()
                            || self.limits.time.is_some_and(|time| started.elapsed() >= time));
                    if is_up || self.nodes[0].proven.is_some() || self.nodes[0].visits == u32::MAX {
                        break;
                    }
                }
            },
        );
        let tried = self.nodes[self.nodes[0].children()].iter().filter(|node| node.visits > 0);
        tried
            .clone()
            .for_each(|node| values[usize::from(node.action)] = node.mean.max(-1.0).into());
        let merit = |node: &Node| (node.proven.unwrap_or(0), node.visits);
        let best = tried.max_by(|a, b| merit(a).cmp(&merit(b)).then(a.mean.total_cmp(&b.mean)))?;
        Some(best.action.into())
    }

    /// Keeps what is known below `position`, if that is within two moves of the last root.
    fn move_root(&mut self, game: &G, position: &G::Position) {
        let kept = self.root.and_then(|root| self.find(game, 0, &root, position, 2));
        self.spare.clear();
        self.spare.push(kept.map_or_else(Node::default, |node| self.nodes[node]));
        let mut copied = 0;
        while copied < self.spare.len() {
            let children = self.spare[copied].children();
            self.spare[copied].first_child = self.spare.len() as u32;
            self.spare.extend_from_slice(self.nodes.get(children).unwrap_or_default());
            copied += 1;
        }
        std::mem::swap(&mut self.nodes, &mut self.spare);
        self.root = Some(*position);
    }

    fn find(
        &self,
        game: &G,
        node: usize,
        at: &G::Position,
        wanted: &G::Position,
        depth: u8,
    ) -> Option<usize> {
        if at == wanted {
            return Some(node);
        }
        let mut children = self.nodes[node].children().filter(|_| depth > 0);
        children.find_map(|child| {
            self.find(
                game,
                child,
                &game.play(at, self.nodes[child].action.into()),
                wanted,
                depth - 1,
            )
        })
    }

    /// Half of the memory is the spare's.
    #[inline(always)]
    fn has_room(&self, game: &G) -> bool {
        let most = ((self.limits.memory_mb as usize) << 19) / size_of::<Node>();
        self.nodes.len() + game.action_count() <= most
    }

    /// Adds a node's children. An evaluator's value for each counts as its first visit.
    #[inline(always)]
    fn expand(&mut self, rules: &Turns<G>, node: usize, position: &G::Position) {
        let first = self.nodes.len();
        rules.game.each_action(position, |action| {
            self.nodes.push(Node { action: action as u16, ..Node::default() })
        });
        let count = (self.nodes.len() - first) as u16;
        self.nodes[node].first_child = first as u32;
        self.nodes[node].child_count = count;
        if let Some(evaluator) = &mut self.evaluator {
            let values = evaluator.rate(rules, position);
            self.nodes[first..]
                .iter_mut()
                .for_each(|child| child.record(values[usize::from(child.action)] as f32));
            self.nodes[node].tried = count;
        }
    }

    #[inline(always)]
    fn simulate(&mut self, rules: &Turns<G>, root: &G::Position, side: Side, rng: &mut Rng) {
        let game = &*rules.game;
        let mut position = *root;
        let mut node = 0;
        let mut mover = side;
        self.path.clear();
        self.path.push((0, side));
        // For the first player.
        let result: f32 = loop {
            node = self.select(node, rng);
            position = game.play(&position, self.nodes[node].action.into());
            self.path.push((node, mover));
            let turn = game.turn(&position);
            let Node { proven, child_count, visits, .. } = self.nodes[node];
            let known = match turn {
                Turn::Of(next) if child_count == 0 && game.can_win(&position) => {
                    Some(Turn::Won(next).result_for(mover))
                }
                Turn::Of(_) => proven,
                ending => Some(ending.result_for(mover)),
            };
            if let Some(result) = known {
                self.nodes[node].prove(result);
                self.pass_proof_up();
                break f32::from(result) * mover.sign() as f32;
            }
            let last_mover = std::mem::replace(&mut mover, turn.mover().unwrap_or(side));
            if child_count > 0 {
                continue;
            }
            // Most positions are visited once, so children are made at the second visit.
            let grows = visits > 0 && self.has_room(game);
            if grows {
                self.expand(rules, node, &position);
            }
            match self.evaluator {
                None if grows => {}
                None => break game.playout(&position, rng).result_for(Side::First).into(),
                Some(_) if grows => {
                    let best = self.nodes[self.nodes[node].children()]
                        .iter()
                        .fold(-1.0, |best, child| child.mean.max(best));
                    break best * mover.sign() as f32;
                }
                Some(_) => break self.nodes[node].mean * last_mover.sign() as f32,
            }
        };
        for &(node, side) in &self.path {
            self.nodes[node].record(result * side.sign() as f32);
        }
    }

    /// An untried child at random, or else the one with the highest upper confidence bound (UCB1).
    #[inline(always)]
    fn select(&mut self, parent: usize, rng: &mut Rng) -> usize {
        let Node { tried, child_count, visits, .. } = self.nodes[parent];
        let children = self.nodes[parent].children();
        if tried < child_count {
            let next = children.start + usize::from(tried);
            self.nodes.swap(next, next + below((child_count - tried).into(), rng) as usize);
            self.nodes[parent].tried += 1;
            return next;
        }
        let weight = self.limits.exploration
            * SQRT_LOG.get(visits as usize).copied().unwrap_or_else(|| sqrt_log(visits));
        let mut best = (f32::NEG_INFINITY, 0);
        for (index, child) in self.nodes[children.clone()].iter().enumerate() {
            let bound = child.mean + weight * child.inverse_sqrt_visits;
            best = std::hint::select_unpredictable(bound > best.0, (bound, index), best);
        }
        children.start + best.1
    }

    /// A position is proven by one move that wins, or once all its moves are proven.
    #[inline(never)]
    fn pass_proof_up(&mut self) {
        for pair in self.path.windows(2).rev() {
            let [(parent, side), (_, mover)] = *pair else { return };
            let results =
                self.nodes[self.nodes[parent].children()].iter().map(|child| child.proven);
            let best = match results.clone().flatten().max() {
                Some(best) if best == 1 || results.clone().all(|result| result.is_some()) => best,
                _ => return,
            };
            self.nodes[parent].prove(if side == mover { best } else { -best });
        }
    }

    #[cfg(test)]
    pub fn size(&self) -> (usize, u32) {
        (self.nodes.len().max(self.spare.len()) * size_of::<Node>(), self.nodes[0].visits)
    }
}
