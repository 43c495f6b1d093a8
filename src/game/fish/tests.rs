use std::collections::BTreeMap;

use super::*;
use crate::game::conformance::{self, random_game, side_of};

/// Tiles by row and by distance from the left in half tiles, each with its fish and its penguin.
#[derive(Clone)]
struct Naive {
    tiles: BTreeMap<(i32, i32), (u32, Option<char>)>,
    kept: BTreeMap<char, (u32, u32)>,
    mover: char,
}

impl Naive {
    fn read(text: &str) -> Self {
        let parts: Vec<&str> = text.split(':').collect();
        let mut tiles = BTreeMap::new();
        for (row, line) in (0..).zip(parts[0].split('/')) {
            for (index, tile) in (0..).zip(line.split_inclusive(['.', '1', '2', '3'])) {
                let fish = tile.chars().last().unwrap().to_digit(10).unwrap_or(0);
                tiles.insert(
                    (row, 2 * index + 1 - row % 2),
                    (fish, tile.chars().find(char::is_ascii_alphabetic)),
                );
            }
        }
        let kept = |text: &str| {
            text.split_once('-')
                .map(|(fish, tiles)| (fish.parse().unwrap(), tiles.parse().unwrap()))
                .unwrap()
        };
        Self {
            tiles,
            kept: [('x', kept(parts[2])), ('o', kept(parts[3]))].into(),
            mover: parts[1].parse().unwrap(),
        }
    }

    fn write(&self) -> String {
        let tile = |(&(row, across), &(fish, penguin)): (&(i32, i32), &(u32, Option<char>))| {
            let gap = if row > 0 && across < 2 { "/" } else { "" };
            let fish = fish.to_string().replace('0', ".");
            format!("{gap}{}{fish}", String::from_iter(penguin))
        };
        let [x, o] =
            ['x', 'o'].map(|side| format!("{}-{}", self.kept[&side].0, self.kept[&side].1));
        format!("{}:{}:{x}:{o}", self.tiles.iter().map(tile).collect::<String>(), self.mover)
    }

    fn penguins(&self) -> Vec<(i32, i32)> {
        self.tiles.iter().filter(|tile| tile.1.1 == Some(self.mover)).map(|tile| *tile.0).collect()
    }

    fn moves(&self) -> Vec<Vec<(i32, i32)>> {
        if self.kept.values().all(|kept| kept.1 == 0) && self.penguins().len() < 4 {
            return self
                .tiles
                .iter()
                .filter(|tile| *tile.1 == (1, None))
                .map(|tile| vec![*tile.0])
                .collect();
        }
        let ways = [(0, 2), (0, -2), (1, 1), (1, -1), (-1, 1), (-1, -1)];
        let slides = |from: (i32, i32), (down, right): (i32, i32)| {
            let line = (1..).map(move |steps| (from.0 + steps * down, from.1 + steps * right));
            line.take_while(|to| matches!(self.tiles.get(to), Some((1.., None))))
                .map(move |to| vec![from, to])
        };
        self.penguins()
            .into_iter()
            .flat_map(|from| ways.into_iter().flat_map(move |way| slides(from, way)))
            .collect()
    }

    fn keep(&mut self, at: (i32, i32)) {
        let fish = self.tiles.insert(at, (0, None)).unwrap().0;
        let kept = self.kept[&self.mover];
        self.kept.insert(self.mover, (kept.0 + fish, kept.1 + 1));
    }

    fn after(mut self, squares: &[(i32, i32)]) -> Self {
        squares[..squares.len() - 1].iter().for_each(|&from| self.keep(from));
        self.tiles.get_mut(squares.last().unwrap()).unwrap().1 = Some(self.mover);
        for _ in 0..2 {
            self.mover = if self.mover == 'x' { 'o' } else { 'x' };
            if !self.moves().is_empty() {
                return self;
            }
            self.penguins().into_iter().for_each(|at| self.keep(at));
        }
        Self { mover: 'x', ..self }
    }
}

fn naive(text: &str) -> (Turn, BTreeMap<String, String>) {
    let floe = Naive::read(text);
    let name =
        |&(row, across): &(i32, i32)| format!("{}{}", (b'a' + across as u8 / 2) as char, row + 1);
    let play = |squares: Vec<_>| {
        (
            squares.iter().map(name).collect::<Vec<_>>().join("-"),
            floe.clone().after(&squares).write(),
        )
    };
    let moves: BTreeMap<_, _> = floe.moves().into_iter().map(play).collect();
    let turn = match (floe.kept[&'x'], floe.kept[&'o']) {
        _ if !moves.is_empty() => Turn::Of(side_of(floe.mover)),
        (x, o) if x == o => Turn::Drawn,
        (x, o) => Turn::Won(side_of(if x > o { 'x' } else { 'o' })),
    };
    (turn, moves)
}

#[test]
fn it_conforms() {
    conformance::check(&Fish::new(), 12, &naive);
}

#[test]
fn a_seeded_game_reads_well() {
    insta::assert_snapshot!(conformance::playthrough(&Fish::new()));
}

#[test]
fn no_fish_is_ever_lost_and_turns_are_skipped() {
    let game = Fish::new();
    let mut moves_running = 0;
    for seed in 0..200 {
        let (positions, _) = random_game(&game, seed);
        assert_eq!(positions[0].layers.map(u64::count_ones), [60, 30, 10]);
        assert!(positions.iter().all(|floe| floe.fish_on(ALL) + u32::from(floe.kept[0][0] + floe.kept[1][0]) == 100));
        moves_running +=
            positions.windows(2).filter(|pair| game.turn(&pair[0]) == game.turn(&pair[1])).count();
    }
    assert!(moves_running > 200);
}

#[test]
fn equal_fish_go_by_tiles() {
    let game = Fish::new();
    let ended = |kept: &str| {
        game.turn(
            &game
                .read_position(&format!("{}:x:{kept}", ["......./........"; 4].join("/")))
                .unwrap(),
        )
    };
    let endings = ["51-20:49-40", "50-29:50-31", "50-30:50-30"].map(ended);
    assert_eq!(endings, [Turn::Won(Side::First), Turn::Won(Side::Second), Turn::Drawn]);
}
