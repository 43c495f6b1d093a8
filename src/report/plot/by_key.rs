//! A sweep's score against one of the keys that it varies.

use std::collections::HashMap;

use super::curves::{mean_over_seeds, with_band};
use crate::base::error::{Error, Result};
use crate::base::names;
use crate::base::sort::Order;
use crate::report::chart::bars::Bar;
use crate::report::chart::curves::Curve;
use crate::stats::moments::range_of;
use crate::store::sweep::{Group, label, short_name};

/// The scores of a sweep's settings, laid out by one key.
pub(crate) struct Study {
    pub key: String,
    /// For each setting, a score for each seed.
    pub scores: Vec<Vec<f64>>,
}

/// The key that all `groups` vary, and that `given` names: perhaps by the last part of a dotted one.
pub(crate) fn swept_key(given: &str, groups: &[Group]) -> Result<String> {
    let known: Vec<&str> = groups[0].values.keys().map(String::as_str).collect();
    let is_meant = |known: &str| names::same(known, given) || names::same(short_name(known), given);
    match known.iter().find(|known| is_meant(known)) {
        Some(&key) if groups.iter().all(|group| group.values.contains_key(key)) => {
            Ok(key.to_owned())
        }
        None if !known.is_empty() => Err(names::unknown("swept key", given, &known)),
        _ => Err(Error::input(format!("not everything given is a sweep over `{given}`"))
            .fix("give --by such sweeps alone")),
    }
}

impl Study {
    pub fn bars(&self) -> Vec<Bar> {
        let seen = range_of(self.scores.iter().flatten().copied());
        self.scores.iter().map(|scores| mean_over_seeds(scores, seen)).collect()
    }

    /// A labelled curve for each combination of the other keys; `None` if this one is not a number.
    /// Keys that were drawn at random make no curves of their own.
    pub fn curves(&self, groups: &[Group]) -> Option<Vec<(String, Curve)>> {
        let number =
            |value: &toml::Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
        let xs: Vec<f64> =
            groups.iter().map(|group| number(&group.values[&self.key])).collect::<Option<_>>()?;
        let follows_x = |key: &str| {
            let mut x_of_value = HashMap::new();
            groups.iter().zip(&xs).all(|(group, x)| {
                let value = group.values.get(key).map(ToString::to_string);
                *x_of_value.entry(value).or_insert(x) == x
            })
        };
        let drawn: Vec<&String> = groups[0].values.keys().filter(|key| follows_x(key)).collect();
        let mut lines: Vec<(String, Vec<usize>)> = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let mut others = group.values.clone();
            others.retain(|key, _| key != self.key && !drawn.iter().any(|drawn| *drawn == key));
            let name =
                if others.is_empty() { "mean over seeds".to_owned() } else { label(&others) };
            match lines.iter_mut().find(|line| line.0 == name) {
                Some(line) => line.1.push(index),
                None => lines.push((name, vec![index])),
            }
        }
        let curve = |(name, mut members): (String, Vec<usize>)| {
            members.order_by(|&a, &b| xs[a].total_cmp(&xs[b]));
            (
                name,
                with_band(members.into_iter().map(|index| (xs[index], self.scores[index].clone()))),
            )
        };
        Some(lines.into_iter().map(curve).collect())
    }
}
