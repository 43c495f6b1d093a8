//! What a person needs in order to play an environment.

use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) struct Guide {
    /// What holds only for a board of characters stands in parentheses.
    pub rules: &'static str,
    /// Settings to offer beside the usual ones, as in a spec.
    pub variants: &'static [&'static str],
    /// The agent that gives hints. In a game it is a search, which also plays the harder levels.
    pub expert: &'static str,
    /// How long a row takes to arrive, where the player steers between lanes in real time.
    pub row_time: Option<Duration>,
}

impl Guide {
    pub const fn new(
        expert: &'static str,
        variants: &'static [&'static str],
        rules: &'static str,
    ) -> Self {
        Self { rules, variants, expert, row_time: None }
    }

    /// For a board in shapes.
    #[cfg(feature = "browser")]
    pub fn rules_in_words(&self) -> String {
        let parts = self.rules.split(" (");
        parts.map(|part| part.split_once(')').map_or(part, |(_, rest)| rest)).collect()
    }
}

pub(super) const ICE: Guide = Guide::new(
    "optimal",
    &["penguin=true", "map=pond", "map=detour", "map=glacier", "map=random,size=24x18"],
    "You (@) slide until a rock or a wall stops you. Reach the exit (E) in as few moves as you can. \
     If there is a penguin (P), the exit is shut until you have crossed its square.",
);

pub(super) const ROAD: Guide = Guide {
    row_time: Some(Duration::from_millis(150)),
    ..Guide::new(
        "expectimax",
        &["view=15", "view=10", "view=15,steer=any", "view=2"],
        "Steer the car ([A]) between the roadworks, one lane for each row that arrives. Every row that \
         you pass is a point.",
    )
};

pub(super) const TWENTY48: Guide = Guide::new(
    "expectimax:depth=3",
    &["size=3x3", "size=5x5", "size=6x6", "merge=fibonacci"],
    "Slide all the tiles one way. Equal neighbours merge and score their sum, and a new tile \
     appears. The game ends when nothing can move.",
);

pub(super) const LAKE: Guide = Guide::new(
    "optimal",
    &["map=8x8", "slippery=false"],
    "Reach the goal (G) without falling into a hole (H). On slippery ice you go the way you chose only \
     one time in three, and otherwise to one side of it.",
);

pub(super) const CLIFF: Guide = Guide::new(
    "optimal",
    &["slippery=true"],
    "Walk to the goal. Each step costs 1, and a fall costs 100 and sends you back.",
);

pub(super) const TAXI: Guide = Guide::new(
    "optimal",
    &[],
    "Drive to the passenger, pick them up, and drop them off where they want to go, for 20. Each \
     step costs 1, and trying either in the wrong place costs 10.",
);

pub(super) const TABLE: Guide =
    Guide::new("optimal", &[], "Choose an action in each state, and earn as much as you can.");

pub(super) const TICTACTOE: Guide = Guide::new(
    "alphabeta",
    &["size=4x4,length=4", "size=5x5,length=4"],
    "Take turns to mark a square. The first to fill a line wins.",
);

pub(super) const CONNECT_FOUR: Guide = Guide::new(
    "alphabeta",
    &["size=5x4", "size=6x5", "size=8x7", "size=9x6,length=5"],
    "Take turns to drop a stone into a column. The first with four in a line, in any direction, wins.",
);

pub(super) const GOMOKU: Guide = Guide::new(
    "alphabeta",
    &["size=9x9", "size=13x13", "size=19x19"],
    "Take turns to place a stone anywhere. The first with five or more in a line wins.",
);

pub(super) const ULTIMATE: Guide = Guide::new(
    "mcts",
    &[],
    "Nine small boards make a large one. The cell that you mark sends your opponent to the board in \
     that place; if it is won or full, they may play in any. Three in a line win a small board, and \
     three small boards in a line win the game.",
);

pub(super) const BREAKTHROUGH: Guide = Guide::new(
    "alphabeta",
    &["size=6x6", "size=5x5", "size=7x7", "size=10x10"],
    "A pawn steps one square forward, straight or diagonally, and captures only diagonally. The first \
     to reach the far row, or to take every pawn, wins. X moves up the board.",
);

pub(super) const FISH: Guide = Guide::new(
    "mcts",
    &[],
    "Take turns to place four penguins on tiles of one fish. Then slide one as far as you like in a \
     straight line, not over a hole or a penguin, and keep the tile that it left. Whoever cannot move \
     keeps the tiles under their penguins, and the other plays on. Most fish wins, then most tiles.",
);
