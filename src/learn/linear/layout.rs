//! The keys that lay tiles over an observation, and their defaults.

use super::tiles::{Layout, Scale};
use crate::base::error::{Error, Result};
use crate::base::settings::{Key, Settings};
use crate::env::observed::Space;

pub(super) const KEYS: [Key; 4] = [
    Key::new("tilings", "how many offset grids of tiles; default 8, and 1 is state aggregation"),
    Key::new(
        "tiles",
        "the tiles across each feature, as a number or a list; auto is 8, or one for each whole number",
    ),
    Key::new("bounds", "[low, high] for each feature; auto takes the environment's"),
    Key::new(
        "groups",
        "the features that are tiled together: lists of them, or a size for all such groups; default auto",
    ),
];

/// A run records it in place of what it stands for, so that its config also suits another map or board.
const AUTO: &str = "auto";
const USUAL_TILINGS: u64 = 8;
const USUAL_TILES: usize = 8;
const MAX_TILES: u64 = 1 << 31;
/// Each tiling costs time at every step.
const MAX_TILINGS: usize = 100_000;
/// More tiles than this over all features at once would each be visited too seldom.
const MAX_JOINT_TILES: f64 = 1_048_576.0;
/// More features than this have too many pairs.
const MAX_PAIRED_FEATURES: usize = 64;
/// Some environments write the largest float for "no bound".
const MAX_SPAN: f64 = 1e30;

pub(super) fn read(settings: &mut Settings, space: &Space) -> Result<Layout> {
    let bounds = read_bounds(settings, space)?;
    let tiles = read_tiles(settings, bounds.len())?;
    let scale = |(&bounds, tiles)| scale(bounds, tiles, space.is_real());
    let scales: Vec<Scale> = bounds.iter().zip(tiles).map(scale).collect();

    let is_exact = scales.iter().all(|scale| scale.is_exact);
    let tilings = settings.count("tilings", if is_exact { 1 } else { USUAL_TILINGS }, 1..=1024)?;
    if is_exact && tilings > 1 {
        settings.note(
            "`learner.tilings` has no effect while each whole number has a tile to itself: set `learner.tiles`",
        );
    }
    let groups = vec![(0..scales.len()).collect()];
    let mut layout = Layout { scales, groups, tilings: tilings as usize };
    layout.groups = read_groups(settings, &layout)?;
    if layout.tiling_count() > MAX_TILINGS {
        return Err(too_many_tilings(settings));
    }
    Ok(layout)
}

/// The whole numbers from `low` to `high` fill the interval from `low` to `high` + 1.
fn scale([low, high]: [f64; 2], tiles: Option<usize>, is_real: bool) -> Scale {
    if low < high && (is_real || low.fract() != 0.0 || high.fract() != 0.0) {
        return Scale {
            low,
            span: high - low,
            tiles: tiles.unwrap_or(USUAL_TILES),
            is_exact: false,
        };
    }
    let values = high - low + 1.0;
    let tiles = tiles.unwrap_or(MAX_TILES as usize).min(values as usize);
    Scale { low, span: values, tiles, is_exact: tiles as f64 == values }
}

fn is_auto(settings: &mut Settings, key: &str) -> bool {
    let is_auto = settings.text(key).is_ok_and(|text| text.is_none_or(|text| text == AUTO));
    if is_auto {
        settings.record(key, AUTO);
    }
    is_auto
}

fn read_bounds(settings: &mut Settings, space: &Space) -> Result<Vec<[f64; 2]>> {
    let is_bounded = |&[low, high]: &[f64; 2]| (0.0..MAX_SPAN).contains(&(high - low));
    let own = space.bounds();
    let example = || {
        let pair = |pair: &[f64; 2]| match is_bounded(pair) {
            true => format!("[{}, {}]", pair[0] as f32, pair[1] as f32),
            false => "[LOW, HIGH]".to_owned(),
        };
        let pairs: Vec<String> = own.iter().map(pair).collect();
        format!("write learner.bounds = [{}]; what lies beyond counts as at them", pairs.join(", "))
    };
    if is_auto(settings, "bounds") {
        return match own.iter().position(|pair| !is_bounded(pair)) {
            None => Ok(own),
            Some(feature) => Err(settings
                .error(
                    "bounds",
                    format!("is needed, since feature {feature} has no bounds to tile"),
                )
                .fix(example())),
        };
    }
    let expected = format!("a [low, high] for each feature, of which there are {}", own.len());
    let given = settings.array::<Vec<Vec<f64>>>("bounds", &expected);
    let given = given.map_err(|error| error.fix(example()))?.unwrap_or_default();
    if given.len() != own.len() || given.iter().any(|pair| pair.len() != 2) {
        return Err(settings.error("bounds", format!("must be {expected}")).fix(example()));
    }
    let bounds: Vec<[f64; 2]> = given.iter().map(|pair| [pair[0], pair[1]]).collect();
    if let Some(feature) = bounds.iter().position(|pair| !is_bounded(pair)) {
        return Err(settings
            .error("bounds", format!("must be finite, with low before high, for feature {feature}"))
            .fix(example()));
    }
    settings.record("bounds", given);
    Ok(bounds)
}

/// By feature; `None` for its default.
fn read_tiles(settings: &mut Settings, features: usize) -> Result<Vec<Option<usize>>> {
    if is_auto(settings, "tiles") {
        return Ok(vec![None; features]);
    }
    if !settings.is_array("tiles") {
        return Ok(vec![Some(settings.count("tiles", 1, 1..=MAX_TILES)? as usize); features]);
    }
    let tiles: Vec<u64> = settings.value("tiles", Vec::new())?;
    if tiles.len() != features || tiles.iter().any(|tiles| !(1..=MAX_TILES).contains(tiles)) {
        let expected =
            format!("from 1 to {MAX_TILES} for each feature, of which there are {features}");
        return Err(settings
            .error("tiles", format!("must have a number {expected}"))
            .fix("or give one number for all"));
    }
    Ok(tiles.into_iter().map(|tiles| Some(tiles as usize)).collect())
}

/// `joint` tiles all features together.
fn read_groups(settings: &mut Settings, joint: &Layout) -> Result<Vec<Vec<usize>>> {
    let features = joint.scales.len();
    if settings.is_array("groups") {
        return read_listed_groups(settings, features);
    }
    let size = if !is_auto(settings, "groups") {
        settings.count("groups", 1, 1..=features as u64)? as usize
    } else if features <= 2 || joint.tile_count() <= MAX_JOINT_TILES {
        features
    } else if features <= MAX_PAIRED_FEATURES {
        2
    } else {
        1
    };
    combinations(features, size).ok_or_else(|| too_many_tilings(settings))
}

fn read_listed_groups(settings: &mut Settings, features: usize) -> Result<Vec<Vec<usize>>> {
    let example = "list features by their numbers from 0, as in [[0, 1], [0], [1]]";
    let groups: Vec<Vec<usize>> =
        settings.value("groups", Vec::new()).map_err(|error| error.fix(example))?;
    if groups.is_empty() {
        return Err(settings.error("groups", "is empty").fix(example));
    }
    for group in &groups {
        for (place, feature) in group.iter().enumerate() {
            let fault = if *feature >= features {
                format!("names feature {feature}, and the observation has {features}")
            } else if group[..place].contains(feature) {
                format!("names feature {feature} twice in one group")
            } else {
                continue;
            };
            return Err(settings.error("groups", fault).fix(example));
        }
    }
    Ok(groups)
}

/// Every way to take `size` of the features, in order; `None` if they are too many.
fn combinations(features: usize, size: usize) -> Option<Vec<Vec<usize>>> {
    let ways = (0..size).map(|taken| (features - taken) as f64 / (size - taken) as f64);
    if ways.product::<f64>() > MAX_TILINGS as f64 {
        return None;
    }
    let mut groups = vec![Vec::new()];
    for taken in 0..size {
        let mut longer = Vec::new();
        for group in &groups {
            let first = group.last().map_or(0, |last| last + 1);
            longer.extend(
                (first..=features - size + taken).map(|next| [group, &[next][..]].concat()),
            );
        }
        groups = longer;
    }
    Some(groups)
}

fn too_many_tilings(settings: &Settings) -> Error {
    settings
        .error("groups", format!("makes more than {MAX_TILINGS} tilings"))
        .fix("list fewer groups, or lower `learner.tilings`")
}
