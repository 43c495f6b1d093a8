//! Places on the screen, in columns and rows from its top left corner.

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Position {
    pub x: u16,
    pub y: u16,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Rect {
    pub x: u16,
    pub y: u16,
    pub width: u16,
    pub height: u16,
}

impl Rect {
    pub fn new(x: u16, y: u16, width: u16, height: u16) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(self) -> u16 {
        self.x.saturating_add(self.width)
    }

    pub fn bottom(self) -> u16 {
        self.y.saturating_add(self.height)
    }

    pub fn contains(self, at: Position) -> bool {
        (self.x..self.right()).contains(&at.x) && (self.y..self.bottom()).contains(&at.y)
    }

    /// The part from column `x` of row `y` on, which is empty if they lie beyond.
    pub fn onward(self, x: u16, y: u16) -> Self {
        Self::new(x, y, self.right().saturating_sub(x), self.bottom().saturating_sub(y))
    }
}
