//! The names of an environment's states and actions, and the maps on which their values lie.

use std::collections::BTreeSet;
use std::sync::Arc;

use ndarray::Array2;

use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::base::sort::Order;
use crate::env::any::AnyEnv;
use crate::env::simulator::Status;
use crate::env::state_grid::{Coordinate, Ground, Square, StateGrid};
use crate::lab::environment::Environment;
use crate::policy::maps::{PolicyMap, Rated};
use crate::registry::listed::Listed;
#[cfg(not(target_family = "wasm"))]
use crate::report::picture::ValueLayers;
use crate::report::values::{Names, ValueTable};
use crate::search::route;

/// More names than this do not fit along an axis.
const MAX_ON_A_LINE: usize = 60;
/// Enough for the likeliest outcome of a step to come up.
const ENDING_TRIES: u64 = 100;

impl Environment<'_> {
    /// In the order of their keys, which is a grid's or a file's own.
    pub(in crate::lab) fn names_in(
        &self,
        listed: &Listed,
        deadline: &Deadline,
    ) -> Result<Arc<Names>> {
        let mut env = self.problem.env(self.step_limit);
        let keys = self.keys_of(listed);
        let words = keys.len() / listed.mdp.state_count();
        let key = |s: usize| &keys[s * words..][..words];
        let mut order: Vec<usize> = (0..listed.mdp.state_count()).collect();
        order.order_by_key(|&s| key(s));
        let mut states = Vec::with_capacity(order.len());
        for s in order {
            deadline.check()?;
            listed.states.place(s, &mut *env);
            let name = listed.states.name(&*env);
            let by_key = || if words == 0 { s.to_string() } else { key_name(key(s)) };
            states.push((s, if name.is_empty() { by_key() } else { name }));
        }
        let terminals = terminal_squares(listed, &mut *env);
        Ok(Arc::new(Names { states, actions: action_names(&*env), terminals }))
    }
}

/// The names of the terminal states that are squares of a board.
fn terminal_squares(listed: &Listed, env: &mut dyn AnyEnv) -> Vec<String> {
    let Some(board) = listed.grids.iter().rfind(|grid| matches!(grid.ground, Ground::Board(_)))
    else {
        return Vec::new();
    };
    let mut names = BTreeSet::new();
    for s in 0..listed.mdp.state_count() {
        for choice in listed.mdp.choices(s).iter().filter(|choice| listed.mdp.may_end(choice)) {
            listed.states.each_ending(s, choice.action as usize, env, &mut |ended| {
                let name = listed.states.name(ended);
                names.extend(marked_square(board, &name).map(|square| (square, name)));
            });
        }
    }
    names.into_iter().map(|(_, name)| name).collect()
}

/// Where a state is, if the agent never has to choose there. On a board, a name begins with its row and its column.
fn marked_square(board: &StateGrid<usize>, name: &str) -> Option<[usize; 2]> {
    let mut numbers = name.split([',', ' ']).map(str::parse);
    let square = [numbers.next()?.ok()?, numbers.next()?.ok()?];
    matches!(board.squares.get(square), Some(Square::Mark(_))).then_some(square)
}

pub(super) fn action_names(env: &dyn AnyEnv) -> Vec<String> {
    (0..env.action_count()).map(|action| env.action_name(action)).collect()
}

/// A plain `Env`'s key is its observation. A long word is in hexadecimal, which no spreadsheet rounds.
pub(super) fn key_name(key: &[u64]) -> String {
    let word = |&word: &u64| match i32::try_from(word as i64) {
        Ok(number) => number.to_string(),
        Err(_) => format!("{word:#x}"),
    };
    key.iter().map(word).collect::<Vec<_>>().join(",")
}

/// Reads what [`key_name`] wrote.
pub(super) fn key_named(name: &str) -> Option<Vec<u64>> {
    let word = |word: &str| match word.trim().strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.trim().parse::<i64>().ok().map(|number| number as u64),
    };
    name.split(',').map(word).collect()
}

/// A table's values on the environment's grids.
pub(in crate::lab) fn maps(grids: &[StateGrid<usize>], table: &ValueTable) -> Vec<PolicyMap> {
    let mut rate = |&s: &usize| match table.values.v[s] {
        value if value.is_finite() => {
            let actions = table.best_in(s).into_iter().map(str::to_owned).collect();
            Square::State(Rated { value, actions })
        }
        _ => Square::Mark('x'),
    };
    grids.iter().map(|grid| grid.map(&mut rate)).collect()
}

impl Environment<'_> {
    /// A table as a picture needs it. A few states that lie on no grid are put in a line.
    #[cfg(not(target_family = "wasm"))]
    pub(in crate::lab) fn layers(
        &self,
        label: &str,
        listed: &Listed,
        table: &ValueTable,
    ) -> Result<ValueLayers> {
        if !listed.grids.is_empty() {
            let layers = ValueLayers::new(label, maps(&listed.grids, table));
            return Ok(ValueLayers { path: self.path(listed, table), ..layers });
        }
        let states = &table.names.states;
        if states.len() > MAX_ON_A_LINE {
            return Err(no_picture());
        }
        let labels = table.states().map(str::to_owned).collect();
        let line = StateGrid {
            title: "The value of each state".to_owned(),
            squares: Array2::from_shape_fn((1, states.len()), |(_, row)| {
                Square::State(states[row].0)
            }),
            ground: Ground::Line(Coordinate { name: "state", labels }),
        };
        Ok(ValueLayers::new(label, maps(&[line], table)))
    }

    /// The squares of a board that the table's policy most likely visits.
    fn path(&self, listed: &Listed, table: &ValueTable) -> Vec<[usize; 3]> {
        if table.is_best.is_empty() {
            return Vec::new();
        }
        let mut squares = vec![None; listed.mdp.state_count()];
        for (number, grid) in listed.grids.iter().enumerate() {
            for ((row, column), square) in grid.squares.indexed_iter() {
                if let (Square::State(s), Ground::Board(_)) = (square, &grid.ground) {
                    squares[*s] = Some([number, row, column]);
                }
            }
        }
        let visited = route::likeliest_path(&listed.mdp, &table.is_best, &table.values.v);
        let mut path: Vec<[usize; 3]> = visited.states.iter().filter_map(|&s| squares[s]).collect();
        if let Some(&[number, ..]) = path.last()
            && let Some(name) = self.last_state(listed, &visited)
            && let Some([row, column]) = marked_square(&listed.grids[number], &name)
        {
            path.push([number, row, column]);
        }
        path
    }

    /// An MDP keeps no terminal states, so the last step is played until it turns out as in the path.
    fn last_state(&self, listed: &Listed, path: &route::Path) -> Option<String> {
        let (action, reward) = path.ending?;
        let mut env = self.problem.env(self.step_limit);
        let last = *path.states.last()?;
        (0..ENDING_TRIES).find(|&seed| {
            env.reset(seed);
            listed.states.place(last, &mut *env);
            env.step(action)
                .is_ok_and(|step| step.status == Status::Terminated && step.reward == reward)
        })?;
        Some(listed.states.name(&*env))
    }
}

pub(super) fn no_picture() -> Error {
    Error::input("these states lie on no board, line or plane that can be drawn")
        .fix("write their values to a file that ends in .csv")
}
