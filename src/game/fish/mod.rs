//! The penguin game: slide over hexagons of ice, keep the tile that is left, and gather most fish.

mod cells;
mod hexes;
mod scene;
mod show;

use rand::seq::SliceRandom;

use super::bits::{Bits, below};
use super::rules::{Game, Side, Turn, can_win_by_trying, squashed};
use crate::base::canvas::Canvas;
use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::env::rules::Action;
use hexes::{ALL, TILES, around, slides};

const PENGUINS: u32 = 4;
const ALL_FISH: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Floe {
    /// The tiles with at least one, two and three fish, those under penguins among them.
    layers: [u64; 3],
    penguins: [u64; 2],
    /// By side, the fish and the tiles that it has kept.
    kept: [[u8; 2]; 2],
    side: Side,
}

impl Floe {
    #[inline(always)]
    fn fish_on(&self, tiles: u64) -> u32 {
        self.layers.iter().map(|layer| (layer & tiles).count_ones()).sum()
    }

    #[inline(always)]
    fn free(&self) -> u64 {
        self.layers[0] & !(self.penguins[0] | self.penguins[1])
    }

    #[inline(always)]
    fn is_placing(&self) -> bool {
        self.layers[0] == ALL && (self.penguins[0] | self.penguins[1]).count() < 2 * PENGUINS
    }

    #[inline(always)]
    fn places(&self) -> u64 {
        self.free() & !self.layers[1]
    }

    #[inline(always)]
    fn keep(&mut self, side: Side, tiles: u64) {
        self.kept[side as usize][0] += self.fish_on(tiles) as u8;
        self.kept[side as usize][1] += tiles.count() as u8;
        self.layers = self.layers.map(|layer| layer & !tiles);
        self.penguins[side as usize] &= !tiles;
    }

    /// Moves a penguin, or places one if `from` is `to`.
    #[inline(always)]
    fn go(&mut self, from: usize, to: usize) {
        if from != to {
            self.keep(self.side, 1 << from);
        }
        self.penguins[self.side as usize] |= 1 << to;
        self.side = self.side.other();
        self.skip_the_stuck();
    }

    /// A side that cannot move at its turn leaves, with the tiles under its penguins.
    #[inline(always)]
    fn skip_the_stuck(&mut self) {
        for _ in 0..2 {
            let penguins = self.penguins[self.side as usize];
            if around(penguins) & self.free() != 0 || self.is_placing() {
                return;
            }
            self.keep(self.side, penguins);
            self.side = self.side.other();
        }
        self.side = Side::First;
    }

    /// How many more fish `side` has than the other, counting those that it stands on.
    #[inline(always)]
    fn lead(&self, side: Side) -> i32 {
        let sure = |side: Side| {
            i32::from(self.kept[side as usize][0])
                + self.fish_on(self.penguins[side as usize]) as i32
        };
        sure(side) - sure(side.other())
    }

    /// The same for the fish on the tiles that it is nearer to, in steps.
    #[inline(always)]
    fn lead_in_reach(&self, side: Side) -> i32 {
        let mut fronts = self.penguins;
        let mut owned = [0; 2];
        let mut free = self.free();
        while fronts[0] | fronts[1] != 0 {
            fronts = fronts.map(|front| around(front) & free);
            owned = [owned[0] | fronts[0], owned[1] | fronts[1]];
            free &= !(fronts[0] | fronts[1]);
        }
        self.fish_on(owned[side as usize]) as i32
            - self.fish_on(owned[side.other() as usize]) as i32
    }
}

pub(crate) struct Fish {
    /// By action, the tiles from and to. The first 60 are placings, with both the same.
    steps: Vec<(u8, u8)>,
    /// By the tiles from and to.
    actions: Vec<[u16; TILES]>,
}

impl Fish {
    pub fn new() -> Self {
        let all_slides =
            (0..TILES).flat_map(|from| slides(from, ALL).members().map(move |to| (from, to)));
        let mut steps = Vec::new();
        let mut actions = vec![[0; TILES]; TILES];
        for (from, to) in (0..TILES).map(|tile| (tile, tile)).chain(all_slides) {
            actions[from][to] = steps.len() as u16;
            steps.push((from as u8, to as u8));
        }
        Self { steps, actions }
    }
}

impl Game for Fish {
    type Position = Floe;

    #[inline]
    fn action_count(&self) -> usize {
        self.steps.len()
    }

    fn action_name(&self, action: Action) -> String {
        match <[u8; 2]>::from(self.steps[action]).map(|tile| hexes::name(tile.into())) {
            [from, to] if from == to => to,
            both => both.join("-"),
        }
    }

    fn start(&self, rng: &mut Rng) -> Floe {
        let mut tiles: [usize; TILES] = std::array::from_fn(|tile| tile);
        tiles.shuffle(rng);
        let layers = [60, 30, 10].map(|count| u64::of(tiles[..count].iter().copied()));
        Floe { layers, penguins: [0; 2], kept: [[0; 2]; 2], side: Side::First }
    }

    #[inline(always)]
    fn turn(&self, floe: &Floe) -> Turn {
        if floe.penguins[floe.side as usize] != 0 || floe.is_placing() {
            return Turn::Of(floe.side);
        }
        match floe.kept[0].cmp(&floe.kept[1]) {
            std::cmp::Ordering::Greater => Turn::Won(Side::First),
            std::cmp::Ordering::Less => Turn::Won(Side::Second),
            std::cmp::Ordering::Equal => Turn::Drawn,
        }
    }

    fn winner_is_to_move(&self, floe: &Floe) -> bool {
        self.turn(floe) == Turn::Won(floe.side)
    }

    #[inline(always)]
    fn each_action(&self, floe: &Floe, mut visit: impl FnMut(Action)) {
        if floe.is_placing() {
            return floe.places().members().for_each(visit);
        }
        for from in floe.penguins[floe.side as usize].members() {
            for to in slides(from, floe.free()).members() {
                visit(self.actions[from][to].into());
            }
        }
    }

    #[inline(always)]
    fn play(&self, floe: &Floe, action: Action) -> Floe {
        let mut after = *floe;
        let (from, to) = self.steps[action];
        after.go(from.into(), to.into());
        after
    }

    fn write_position(&self, floe: &Floe) -> String {
        show::write(floe)
    }

    fn read_position(&self, text: &str) -> Result<Floe> {
        show::read(text)
    }

    fn draw(&self, floe: &Floe) -> Canvas {
        show::draw(floe).with_scene(scene::draw(floe))
    }

    /// A fish in reach counts as half of one in hand.
    #[inline(always)]
    fn evaluate(&self, floe: &Floe) -> f64 {
        squashed(2 * floe.lead(Side::First) + floe.lead_in_reach(Side::First), 16.0)
    }

    /// The fish where the penguin lands, which are sure to be kept.
    #[inline(always)]
    fn gain(&self, floe: &Floe, action: Action) -> i32 {
        floe.fish_on(1 << self.steps[action].1) as i32
    }

    fn is_small(&self, floe: &Floe) -> bool {
        let reached =
            |set: u64| Some((set | around(set)) & (floe.free() | set)).filter(|&more| more != set);
        let in_play =
            std::iter::successors(Some(floe.penguins[0] | floe.penguins[1]), |&set| reached(set))
                .last();
        !floe.is_placing() && (in_play.unwrap_or(0) & floe.free()).count() <= 22
    }

    #[inline(always)]
    fn can_win(&self, floe: &Floe) -> bool {
        // One move takes one tile from the other side, so with two in reach it plays on.
        let theirs = around(floe.penguins[floe.side.other() as usize]) & floe.free();
        theirs.count() < 2 && can_win_by_trying(self, floe)
    }

    #[inline(always)]
    fn playout(&self, floe: &Floe, rng: &mut Rng) -> Turn {
        let mut floe = *floe;
        while self.turn(&floe).mover().is_some() {
            if floe.is_placing() {
                let to = floe.places().nth(below(floe.places().count(), rng));
                floe.go(to, to);
                continue;
            }
            let mut choices = [(0, 0, 0); PENGUINS as usize];
            let mut count = 0;
            let mut penguins = floe.penguins[floe.side as usize].members();
            for choice in &mut choices {
                let (from, targets) =
                    penguins.next().map_or((0, 0), |from| (from, slides(from, floe.free())));
                (*choice, count) = ((from, targets, count), count + targets.count());
            }
            let draw = below(count, rng);
            let (from, targets, before) =
                choices[choices.iter().filter(|choice| choice.2 <= draw).count() - 1];
            floe.go(from, targets.nth(draw - before));
        }
        self.turn(&floe)
    }
}

#[cfg(test)]
mod tests;
