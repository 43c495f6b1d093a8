//! The Markov chain over rows of roadworks.

use ndarray::{Array1, Array2, Axis};
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use crate::base::error::Result;
use crate::base::seed::Rng;
use crate::base::settings::Settings;

const MAX_LANES: usize = 1 << super::LANE_BITS;
const MAX_ROWS: usize = 256;

const STANDARD_ROWS: [&str; 7] = ["000", "100", "001", "010", "110", "011", "101"];
/// In tenths. After two closed lanes comes the same row or a free one.
const STANDARD_TABLE: [[u8; 7]; 7] = [
    [1, 2, 2, 2, 1, 1, 1],
    [1, 2, 1, 3, 2, 0, 1],
    [1, 1, 2, 3, 0, 2, 1],
    [1, 3, 3, 1, 1, 1, 0],
    [5, 0, 0, 0, 5, 0, 0],
    [5, 0, 0, 0, 0, 5, 0],
    [5, 0, 0, 0, 0, 0, 5],
];

pub(super) struct Chain {
    pub lanes: usize,
    pub free_row: usize,
    /// For each row, a bit for each closed lane.
    closed: Vec<u32>,
    probabilities: Array2<f64>,
    samplers: Vec<WeightedAliasIndex<f64>>,
}

impl Chain {
    pub fn from_settings(settings: &mut Settings) -> Result<Self> {
        let rows: Option<Vec<String>> =
            settings.array("rows", "a list of rows in quotes, such as [\"00\", \"10\"]")?;
        let table: Option<Vec<Vec<f64>>> = settings.array("table", "a list of lists of numbers")?;
        if rows.is_some() && table.is_none() {
            return Err(settings
                .error("rows", "needs a `table`")
                .fix("add a list of weights for each row"));
        }
        let rows = rows.unwrap_or_else(|| STANDARD_ROWS.map(String::from).to_vec());
        let closed = read_rows(settings, &rows)?;
        let Some(free_row) = closed.iter().position(|&lanes| lanes == 0) else {
            return Err(settings
                .error("rows", "has no row with every lane open")
                .fix("add one: the road starts with it"));
        };
        let weights = match &table {
            Some(table) => read_table(settings, table, &rows)?,
            None => ndarray::arr2(&STANDARD_TABLE).mapv(f64::from),
        };
        let probabilities = &weights / &weights.sum_axis(Axis(1)).insert_axis(Axis(1));
        let samplers =
            probabilities.rows().into_iter().map(|row| WeightedAliasIndex::new(row.to_vec()));
        let samplers = samplers.collect::<std::result::Result<_, _>>();
        let samplers = samplers
            .map_err(|error| settings.error("table", format!("cannot be sampled: {error}")))?;
        let lanes = rows[0].len();
        if let Some(table) = table {
            if rows != STANDARD_ROWS {
                settings.record("rows", rows.clone());
            }
            settings.record("table", table);
        }
        let chain = Self { lanes, free_row, closed, probabilities, samplers };
        let unreachable: Vec<&str> = chain.unreachable().map(|row| rows[row].as_str()).collect();
        if !unreachable.is_empty() {
            let place = settings.place("table");
            let rows = unreachable.join(", ");
            settings.note(format!("{place}: by this `table` these rows never come: {rows}"));
        }
        Ok(chain)
    }

    fn unreachable(&self) -> impl Iterator<Item = usize> {
        let mut comes = vec![false; self.len()];
        let mut frontier = vec![self.free_row];
        while let Some(row) = frontier.pop() {
            if !std::mem::replace(&mut comes[row], true) {
                frontier.extend(self.successors(row).map(|(next, _)| next));
            }
        }
        (0..self.len()).filter(move |&row| !comes[row])
    }

    pub fn len(&self) -> usize {
        self.closed.len()
    }

    #[inline]
    pub fn closed_lanes(&self, row: usize) -> u32 {
        self.closed[row]
    }

    #[inline]
    pub fn is_closed(&self, row: usize, lane: usize) -> bool {
        self.closed[row] >> lane & 1 == 1
    }

    #[inline]
    pub fn draw_after(&self, row: usize, rng: &mut Rng) -> usize {
        self.samplers[row].sample(rng)
    }

    /// The rows that can follow `row`, with their probabilities.
    pub fn successors(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.probabilities
            .row(row)
            .into_iter()
            .copied()
            .enumerate()
            .filter(|&(_, chance)| chance > 0.0)
    }

    /// How many sequences of `length` rows the chain can give.
    pub fn sequences(&self, length: u32) -> f64 {
        let possible = self.probabilities.mapv(f64::ceil);
        (1..length).fold(Array1::ones(self.len()), |counts, _| possible.dot(&counts)).sum()
    }
}

fn read_rows(settings: &Settings, rows: &[String]) -> Result<Vec<u32>> {
    let lanes = rows.first().map_or(0, String::len);
    if !(1..=MAX_ROWS).contains(&rows.len()) || !(1..=MAX_LANES).contains(&lanes) {
        return Err(settings
            .error("rows", format!("must have 1 to {MAX_ROWS} rows of 1 to {MAX_LANES} lanes")));
    }
    let read = |(index, row): (usize, &String)| {
        let fault = if row.contains(|lane| lane != '0' && lane != '1') {
            "which is not made of 0 (open) and 1 (closed)".to_owned()
        } else if row.len() != lanes {
            format!("with {} lanes where the first row has {lanes}", row.len())
        } else if rows[..index].contains(row) {
            "twice".to_owned()
        } else {
            return Ok(row
                .bytes()
                .rev()
                .fold(0, |closed, lane| closed << 1 | u32::from(lane == b'1')));
        };
        Err(settings.error("rows", format!("has the row \"{row}\" {fault}")))
    };
    rows.iter().enumerate().map(read).collect()
}

fn read_table(settings: &Settings, table: &[Vec<f64>], rows: &[String]) -> Result<Array2<f64>> {
    let size = rows.len();
    let shape = format!(
        "give {size} lists of {size} weights, in the order of the rows: {}",
        rows.join(", ")
    );
    if table.len() != size {
        return Err(settings
            .error("table", format!("has {} lists for {size} rows", table.len()))
            .fix(shape));
    }
    let first_sum: f64 = table[0].iter().sum();
    for (weights, row) in table.iter().zip(rows) {
        let refuse = |fault: String, fix: &str| {
            Err(settings.error("table", format!("{fault} after row \"{row}\"")).fix(fix))
        };
        let sum: f64 = weights.iter().sum();
        if weights.len() != size {
            return refuse(format!("has {} weights", weights.len()), &shape);
        }
        if !(sum.is_finite() && sum > 0.0) || weights.iter().any(|&weight| weight < 0.0) {
            return refuse(
                "has unusable weights".into(),
                "weights must be finite, not negative, and not all 0",
            );
        }
        // Any scale will do, but one list that sums differently is a slip. Thirds written as
        // 0.333 are not.
        if (sum - first_sum).abs() > 2e-3 * first_sum {
            let fix = format!("make every list sum alike; the first sums to {}", first_sum as f32);
            return refuse(format!("sums to {}", sum as f32), &fix);
        }
    }
    Ok(Array2::from_shape_fn((size, size), |(from, to)| table[from][to]))
}
