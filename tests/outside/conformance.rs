//! Rules with one fault each, and what the conformance suite says of them.

use std::sync::atomic::{AtomicU32, Ordering};

use icelab::rand::RngExt;
use icelab::{
    Action, Canvas, Cells, Continuous, Keyed, Listable, Move, Observed, Outcome, Rng, Rules, Space,
    Tuples,
};
use icelab::{Error, ErrorKind, Game, Learnable, Result, Side, Turn, conformance};

fn assert_caught(fault: &str, result: Result<()>, expected: &str) {
    let error = result.expect_err(fault);
    let text = error.to_string();
    assert_eq!(error.kind(), ErrorKind::Rules);
    assert!(text.contains(expected) && text.contains("\n  help: "), "{fault}: {text}");
}

/// A walk from 0 to 5 or beyond, on which half of the steps slide one further.
#[derive(Default)]
struct Walk {
    fault: &'static str,
    episodes: AtomicU32,
}

impl Walk {
    fn pick<T>(&self, fault: &str, wrong: T, right: T) -> T {
        if self.fault == fault { wrong } else { right }
    }
}

impl Rules for Walk {
    type State = u8;
    type After = u8;

    fn action_count(&self) -> usize {
        2
    }
    fn action_name(&self, action: Action) -> String {
        self.pick("names", "go", ["wait", "go"][action]).to_owned()
    }
    fn default_step_limit(&self) -> u64 {
        100
    }
    fn start(&self, _: &mut Rng) -> u8 {
        self.episodes.fetch_add(1, Ordering::Relaxed);
        0
    }
    fn act(&self, &state: &u8, action: Action) -> Option<Move<Self>> {
        let reward = self.pick("hidden state", self.episodes.load(Ordering::Relaxed).into(), -1.0);
        let reward = self.pick("reward", f64::NAN, reward);
        let is_stuck = self.fault == "stuck" && state == 2;
        (!is_stuck).then_some(Move::Continue(reward, state + action as u8))
    }
    fn each_move(&self, state: &u8, mut visit: impl FnMut(Action, Move<Self>)) {
        for action in 0..self.pick("each_move", 1, 2) {
            if let Some(made) = self.act(state, action) {
                visit(action, made);
            }
        }
    }
    fn chance(&self, after: &u8, rng: &mut Rng) -> Outcome<u8> {
        let slide = u8::from(rng.random_bool(self.pick("bias", 0.55, 0.5)));
        arrival(after + slide * self.pick("unlisted", 2, 1))
    }
    fn draw(&self, state: &u8) -> Canvas {
        Canvas::from_text(&state.to_string())
    }
}

fn arrival(state: u8) -> Outcome<u8> {
    Outcome { state, reward: 0.0, ended: state >= 5 }
}

impl Observed for Walk {
    fn space(&self) -> Space {
        Space::row(vec![self.pick("space", 2, 9)])
    }
    fn observe(&self, &state: &u8, observation: &mut [i32]) {
        observation[0] = state.into();
    }
    fn state_of(&self, observation: &[i32]) -> Option<u8> {
        Some(self.pick("state_of", 0, observation[0] as u8))
    }
}

#[test]
fn faults_in_observations_are_caught() {
    conformance::observations(&Walk::default()).unwrap();
    for (fault, expected) in [("space", "is not from 0 to [2]"), ("state_of", "gives [0]")] {
        assert_caught(
            fault,
            conformance::observations(&Walk { fault, ..Walk::default() }),
            expected,
        );
    }
}

impl Continuous for Walk {
    fn bounds(&self) -> Vec<[f64; 2]> {
        vec![
            [self.pick("order", 3.0, 0.0), self.pick("bounds", 0.75, 2.5)];
            self.pick("unwritten", 2, 1)
        ]
    }
    fn observe(&self, &state: &u8, observation: &mut [f64]) {
        observation[0] = f64::from(state) / 2.0;
    }
    fn state_of(&self, observation: &[f64]) -> Option<u8> {
        Some((self.pick("state_of", 1.0, 2.0) * observation[0]) as u8)
    }
}

#[test]
fn faults_in_real_observations_are_caught() {
    conformance::real_observations(&Walk::default()).unwrap();
    for (fault, expected) in [
        ("order", "the bounds are [[3.0, 2.5]]"),
        ("bounds", "is not within [[0.0, 0.75]]"),
        ("unwritten", "[0.0, NaN]"),
        ("state_of", "into a state that gives"),
    ] {
        let walk = Walk { fault, ..Walk::default() };
        assert_caught(fault, conformance::real_observations(&walk), expected);
    }
}

impl Keyed for Walk {
    type Key = [u64; 1];

    fn key(&self, state: &u8) -> [u64; 1] {
        [u64::from(state / self.pick("collision", 2, 1))]
    }
    fn key_bound(&self) -> Option<u64> {
        Some(self.pick("bound", 4, 5))
    }
}

impl Listable for Walk {
    fn each_start(&self, mut visit: impl FnMut(f64, u8)) {
        visit(1.0, self.pick("start", 1, 0));
    }
    fn each_outcome(&self, &after: &u8, mut visit: impl FnMut(f64, Outcome<u8>)) {
        visit(self.pick("zero", 0.0, 0.5), arrival(after));
        visit(if after == 4 { self.pick("sum", 0.25, 0.5) } else { 0.5 }, arrival(after + 1));
    }
    fn state_estimate(&self) -> f64 {
        self.pick("estimate", 1.0, 5.0)
    }
}

impl Cells for Walk {
    fn cell_ranges(&self) -> Vec<usize> {
        vec![self.pick("range", 5, 6); 3]
    }
    fn read_cells(&self, after: &u8, cells: &mut [u8]) {
        cells[..self.pick("unwritten", 2, 3)].fill(*after);
    }
    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        vec![("pair", vec![vec![0, self.pick("tuple", 3, 1)]])]
    }
    fn symmetries(&self) -> Vec<Vec<usize>> {
        let other = self.pick("group", vec![1, 2, 0], vec![2, 1, 0]);
        vec![vec![0, 1, 2], self.pick("permutation", vec![0, 0, 7], other)]
    }
}

#[test]
fn each_fault_of_an_environment_is_caught() {
    use conformance::{cells, keys, listed_outcomes, rules};
    type Check = fn(&Walk) -> Result<()>;
    let cases: &[(Check, &str, &str)] = &[
        (rules, "names", "the actions 0 and 1 are both called `go`"),
        (rules, "hidden state", "the same seed gave two different episodes; they part at"),
        (rules, "reward", "the reward is NaN; for `"),
        (rules, "stuck", "no action is legal; in the state after reset("),
        (rules, "each_move", "`each_move` gives [(0, -1.0, false)] but `act` gives"),
        (keys, "collision", "two different states have the key [0]: the state after reset(0), and"),
        (keys, "bound", "the key [4] is not within the `key_bound` of 4"),
        (listed_outcomes, "start", "`start` gave what `each_start` does not list"),
        (listed_outcomes, "sum", "the probabilities of `each_outcome` sum to 0.75, not 1; for `"),
        (listed_outcomes, "zero", "a probability of 0; for `wait` in the state after reset(0)\n"),
        (
            listed_outcomes,
            "bias",
            "entry 0 of `each_outcome` has the probability 0.5, but `chance`",
        ),
        (listed_outcomes, "unlisted", "`chance` gave what `each_outcome` does not list"),
        (listed_outcomes, "estimate", "`state_estimate` is 1, but random play met 5 states"),
        (cells, "range", "gives cell 0 the value 5, but its range is 5; for `go`"),
        (cells, "unwritten", "`read_cells` does not write cell 2"),
        (cells, "tuple", "the tuple [0, 3] of `pair`"),
        (cells, "permutation", "the symmetry [0, 0, 7] is not a permutation"),
        (cells, "group", "`symmetries` lacks [2, 0, 1]"),
    ];
    for &(check, fault, expected) in cases {
        check(&Walk::default()).unwrap();
        assert_caught(fault, check(&Walk { fault, ..Walk::default() }), expected);
    }
}

/// Nim with one heap: take one or two, and whoever takes the last wins.
struct Nim(&'static str);

type Heap = (u8, Side);

impl Nim {
    fn pick<T>(&self, fault: &str, wrong: T, right: T) -> T {
        if self.0 == fault { wrong } else { right }
    }
}

impl Game for Nim {
    type Position = Heap;

    fn action_count(&self) -> usize {
        self.pick("count", 1, 2)
    }
    fn action_name(&self, action: Action) -> String {
        (action + 1).to_string()
    }
    fn start(&self, _: &mut Rng) -> Heap {
        (7, Side::First)
    }
    fn turn(&self, &(left, side): &Heap) -> Turn {
        if left == 0 { Turn::Won(side.other()) } else { Turn::Of(side) }
    }
    fn each_action(&self, &(left, _): &Heap, visit: impl FnMut(Action)) {
        let is_stuck = left > 7 || (left == 1 && self.0 == "stuck");
        (0..if is_stuck { 0 } else { left.min(2).into() }).for_each(visit);
    }
    fn play(&self, &(left, side): &Heap, action: Action) -> Heap {
        (left - self.pick("cycle", 0, action as u8 + 1), side.other())
    }
    fn write_position(&self, &(left, side): &Heap) -> String {
        format!("{left}:{}", if side == Side::First { 'x' } else { 'o' })
    }
    fn read_position(&self, text: &str) -> Result<Heap> {
        let mut heaps = (0..=self.pick("lax", 9, 7))
            .flat_map(|left| [(left, Side::First), (left, Side::Second)]);
        let found = heaps.find(|heap| self.write_position(heap) == text);
        let (left, side) = found.ok_or_else(|| Error::input("this is no heap"))?;
        Ok((left, self.pick("reading", Side::First, side)))
    }
    fn draw(&self, _: &Heap) -> Canvas {
        let mut canvas = Canvas::from_text("1 2");
        canvas.name_square("1", 0, 0, 1, 1);
        canvas.name_square(self.pick("square", "two", "2"), 2, 0, 1, 1);
        canvas
    }
    fn evaluate(&self, _: &Heap) -> f64 {
        self.pick("evaluate", 1.0, 0.0)
    }
    fn can_win(&self, &(left, _): &Heap) -> bool {
        left <= self.pick("can_win", 1, 2)
    }
    fn playout(&self, &(mut left, mut side): &Heap, rng: &mut Rng) -> Turn {
        while left > 0 {
            left -= self.pick("playout", 1, rng.random_range(1..=left.min(2)));
            side = side.other();
        }
        Turn::Won(side.other())
    }
}

impl Learnable for Nim {
    type Key = [u64; 2];

    fn key(&self, &(left, side): &Heap) -> [u64; 2] {
        [left.into(), self.pick("key", 0, side as u64)]
    }
    fn cell_ranges(&self) -> Vec<usize> {
        vec![self.pick("range", 7, 8)]
    }
    fn read_cells(&self, &(left, _): &Heap, _: Side, cells: &mut [u8]) {
        cells[0] = left;
    }
    fn named_tuples(&self) -> Vec<(&'static str, Tuples)> {
        vec![("heap", vec![vec![0]])]
    }
    fn symmetries(&self) -> Vec<Vec<usize>> {
        self.pick("identity", Vec::new(), vec![vec![0]])
    }
    fn planes(&self) -> (usize, usize, Vec<i32>) {
        (1, 1, vec![self.pick("planes", 6, 7), 1])
    }
    fn observe(&self, &(left, _): &Heap, side: Side, values: &mut [i32]) {
        values.copy_from_slice(&[left.into(), self.pick("observe", 0, side as i32)]);
    }
}

#[test]
fn each_fault_of_a_game_is_caught() {
    use conformance::{game, learnable};
    type Check = fn(&Nim) -> Result<()>;
    let cases: &[(Check, &str, &str)] = &[
        (game, "count", "`each_action` gives 1, which is not below `action_count`"),
        (game, "stuck", "the game is not over, but no move is legal; in the position `1:"),
        (game, "cycle", "a position comes twice in a game"),
        (game, "reading", "`read_position` gives another position than was written"),
        (game, "lax", "`read_position` accepts `9:"),
        (game, "square", "the move `2` names a square that `draw` does not"),
        (game, "evaluate", "`evaluate` gives 1; in the position `7:x`"),
        (
            game,
            "can_win",
            "`can_win` is false, but trying each move shows true; in the position `2:",
        ),
        (game, "playout", "the mean result of `playout` is"),
        (learnable, "key", "`key` gives the same for the positions"),
        (learnable, "observe", "`observe` gives the same for the positions"),
        (learnable, "range", "gives cell 0 the value 7, but its range is 7; in the position `7:x`"),
        (learnable, "planes", "`observe` leaves 7 at index 0, whose range is 0 to 6"),
        (learnable, "identity", "`symmetries` lacks the identity"),
    ];
    game(&Nim("")).unwrap();
    learnable(&Nim("")).unwrap();
    for &(check, fault, expected) in cases {
        assert_caught(fault, check(&Nim(fault)), expected);
    }
}
