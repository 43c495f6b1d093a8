//! Tile coding (Albus, 1975; Sutton and Barto, section 9.5.4). A tiling cuts the space into a grid of tiles,
//! and a state lies in one tile of each tiling. With one tiling it is state aggregation.
//!
//! The tilings of a group of features are offset from one another asymmetrically, by 1, 3, 5, … times
//! 1/tilings of a tile along its first, second, third, … feature (Miller and Glanz, 1996).

/// How one feature of the observation is cut.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub low: f64,
    pub span: f64,
    pub tiles: usize,
    /// Whether each of its values has a tile to itself, so that offsets would add nothing.
    pub is_exact: bool,
}

/// Which tilings there are. It takes no memory for the tiles.
pub(super) struct Layout {
    /// By feature.
    pub scales: Vec<Scale>,
    /// The features that are tiled together.
    pub groups: Vec<Vec<usize>>,
    /// For each group.
    pub tilings: usize,
}

impl Layout {
    fn tilings_of(&self, group: &[usize]) -> usize {
        if group.iter().all(|&feature| self.scales[feature].is_exact) { 1 } else { self.tilings }
    }

    fn is_offset(&self, feature: usize) -> bool {
        self.tilings > 1 && !self.scales[feature].is_exact
    }

    /// An offset tiling needs one more tile to cover the bounds.
    fn tiles_along(&self, feature: usize) -> usize {
        self.scales[feature].tiles + usize::from(self.is_offset(feature))
    }

    pub fn tiling_count(&self) -> usize {
        self.groups.iter().map(|group| self.tilings_of(group)).sum()
    }

    /// As a float, since it may be beyond any integer.
    pub fn tile_count(&self) -> f64 {
        let of_group = |group: &Vec<usize>| {
            let sides = group.iter().map(|&feature| self.tiles_along(feature) as f64);
            self.tilings_of(group) as f64 * sides.product::<f64>()
        };
        self.groups.iter().map(of_group).sum()
    }
}

struct Axis {
    feature: usize,
    /// In tiles.
    offset: f64,
    stride: usize,
}

struct Tiling {
    first_tile: usize,
    axes: Vec<Axis>,
}

/// Finds the tiles that a state lies in. They are numbered tiling by tiling, and within each row by row.
pub(super) struct TileCoder {
    scales: Vec<Scale>,
    tilings: Vec<Tiling>,
    pub tile_count: usize,
}

impl TileCoder {
    /// The layout's tiles must be few enough to number.
    pub fn new(layout: &Layout) -> Self {
        let mut tilings = Vec::new();
        let mut tile_count = 0;
        for group in &layout.groups {
            for tiling in 0..layout.tilings_of(group) {
                let mut axes = Vec::new();
                let mut stride = 1;
                for (place, &feature) in group.iter().enumerate().rev() {
                    let steps =
                        if layout.is_offset(feature) { tiling * (2 * place + 1) } else { 0 };
                    let offset = (steps % layout.tilings) as f64 / layout.tilings as f64;
                    axes.push(Axis { feature, offset, stride });
                    stride *= layout.tiles_along(feature);
                }
                tilings.push(Tiling { first_tile: tile_count, axes });
                tile_count += stride;
            }
        }
        Self { scales: layout.scales.clone(), tilings, tile_count }
    }

    pub fn tiling_count(&self) -> usize {
        self.tilings.len()
    }

    /// One tile of each tiling. A feature beyond its bounds counts as at them. It overwrites `features`.
    #[inline]
    pub fn tiles<'a>(&'a self, features: &'a mut [f64]) -> impl Iterator<Item = usize> + 'a {
        for (feature, scale) in features.iter_mut().zip(&self.scales) {
            let tiles = scale.tiles as f64;
            // Multiplied first, so that a whole number on a tile's edge is not rounded to below it.
            *feature = ((*feature - scale.low) * tiles / scale.span).clamp(0.0, tiles.next_down());
        }
        self.tilings.iter().map(|tiling| {
            let along = |axis: &Axis| (features[axis.feature] + axis.offset) as u32 as usize;
            let within: usize = tiling.axes.iter().map(|axis| along(axis) * axis.stride).sum();
            tiling.first_tile + within
        })
    }
}
