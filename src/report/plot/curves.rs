//! From logs to curves: one run's, or the mean of several seeds' with its band.

use std::ops::Range;

use ndarray::{Array1, ArrayView1, s};

use crate::base::error::Result;
use crate::report::chart::bars::Bar;
use crate::report::chart::curves::Curve;
use crate::stats::interval::{FEW_SAMPLES, margin_per_deviation, mean_interval};
use crate::stats::moments::{Moments, range_of};
use crate::stats::smooth::smooth;
use crate::store::columns::INTERVAL;
use crate::store::group::Group;
use crate::store::log::Log;
use crate::store::source::Source;

/// By default a training curve is smoothed over about this share of its episodes.
const DEFAULT_WINDOW_SHARE: f64 = 0.05;
/// More points than this in a window of smoothing change nothing that can be seen.
const POINTS_IN_WINDOW: f64 = 100.0;
/// A curve is never thinned to fewer points than a picture has columns.
const LEAST_POINTS: usize = 2000;

/// The logs of one group of runs.
pub(crate) enum Logs {
    Runs(Vec<Log>),
    /// Over seeds.
    Summary {
        mean: Box<Log>,
        deviation: Box<Log>,
        seeds: usize,
    },
}

impl Logs {
    pub fn read(
        group: &Group,
        source: Source,
        columns: &[String],
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        if let Some(summary) = group.summary_of(source)? {
            let [mean, deviation] =
                [&summary.mean, &summary.deviation].map(|array| Box::new(summary.log(array)));
            return Ok(Self::Summary { mean, deviation, seeds: group.seeds() });
        }
        let logs = group.runs.iter().map(|run| source.read_for(run, columns));
        let logs = logs.collect::<Result<Vec<_>>>()?;
        notes.extend(logs.iter().flat_map(Log::notes).cloned());
        Ok(Self::Runs(logs))
    }

    /// Not every log of another library does.
    pub fn count_episodes(&self) -> bool {
        !matches!(self, Self::Runs(logs) if !logs[0].has("episodes"))
    }

    /// For each log, whether a column has any value.
    pub fn have_values(&self, column: &str) -> Result<Vec<bool>> {
        let logs = match self {
            Self::Runs(logs) => &logs[..],
            Self::Summary { mean, .. } => std::slice::from_ref(&**mean),
        };
        logs.iter().map(|log| Ok(!log.series(column)?.values.is_empty())).collect()
    }

    /// Their mean curve, and its 95% confidence interval.
    pub(super) fn curve(&self, x_column: &str, y_column: &str, window: u64) -> Result<Curve> {
        let (mean, deviation, seeds) = match self {
            Self::Runs(logs) => return over_seeds(logs, x_column, y_column, window),
            Self::Summary { mean, deviation, seeds } => (mean, deviation, *seeds),
        };
        let mut curve = curve(mean, x_column, y_column, window)?;
        let deviations = deviation.series(y_column)?;
        let xs = deviations.beside(mean.running_total(x_column)?);
        let margins = deviations.values * margin_per_deviation(seeds);
        let margins: Vec<(f64, f64)> = xs.into_iter().zip(margins).collect();
        let band = |&(x, y): &(f64, f64)| [y - height_at(&margins, x), y + height_at(&margins, x)];
        curve.band = curve.points.iter().map(band).collect();
        curve.raw.clear();
        Ok(curve)
    }
}

/// A summary is a mean of many already, and is not smoothed unless that is asked for.
pub(super) fn default_window(logs: &[Logs], source: Source) -> Result<u64> {
    let mut longest: f64 = 0.0;
    for logs in logs {
        let Logs::Runs(logs) = logs else { continue };
        for log in logs.iter().filter(|log| source == Source::Train && log.has("episodes")) {
            longest = longest.max(log.running_total("episodes")?.last().copied().unwrap_or(0.0));
        }
    }
    let window = (longest * DEFAULT_WINDOW_SHARE) as u64;
    let round = 10u64.pow(window.checked_ilog10().unwrap_or(0));
    Ok(window / round * round)
}

fn curve(log: &Log, x_column: &str, y_column: &str, window: u64) -> Result<Curve> {
    let series = log.series(y_column)?;
    let xs = series.beside(log.running_total(x_column)?);
    let ys = &series.values;
    if !smooths(window) || ys.is_empty() || !log.has("episodes") {
        let points = xs.iter().copied().zip(ys.iter().copied()).collect();
        return Ok(Curve { points, band: logged_interval(log, y_column)?, raw: Vec::new() });
    }
    let episodes = series.beside(log.running_total("episodes")?);
    let block_sizes = series.beside(log.block_sizes()?.view());
    let smoothed = |width: f64| {
        // Rows are pooled where a window holds many, so that the work grows with the rows alone.
        let rows_in_window = width / episodes[episodes.len() - 1].max(1.0) * episodes.len() as f64;
        let stride = ((rows_in_window / POINTS_IN_WINDOW) as usize)
            .clamp(1, episodes.len().div_ceil(LEAST_POINTS));
        let weights = pooled(block_sizes.view(), stride, |sizes, _| sizes.sum());
        let [xs, positions, ys] = [xs.view(), episodes.view(), ys.view()].map(|column| {
            pooled(column, stride, |values, rows| {
                weighted_mean(values, block_sizes.slice(s![rows]))
            })
        });
        xs.into_iter().zip(smooth(positions.view(), ys.view(), weights.view(), width)).collect()
    };
    // Early rows hold fewer episodes than late ones, and would look noisier for that alone.
    let largest_block = block_sizes.fold(0.0, |largest, &size| size.max(largest));
    Ok(Curve { points: smoothed(window as f64), raw: smoothed(largest_block), band: Vec::new() })
}

/// For each row, the confidence interval of a column. It is empty if the log gives none.
fn logged_interval(log: &Log, column: &str) -> Result<Vec<[f64; 2]>> {
    if column != "mean_return" || !INTERVAL.iter().all(|name| log.has(name)) {
        return Ok(Vec::new());
    }
    let ends = log.column(INTERVAL[0])?.into_iter().zip(log.column(INTERVAL[1])?);
    Ok(ends.map(|(&low, &high)| [low, high]).collect())
}

/// One value for each `stride` rows, from their values and their numbers.
fn pooled(
    column: ArrayView1<'_, f64>,
    stride: usize,
    pool: impl Fn(ArrayView1<'_, f64>, Range<usize>) -> f64,
) -> Array1<f64> {
    let rows =
        (0..column.len()).step_by(stride).map(|first| first..column.len().min(first + stride));
    rows.map(|rows| pool(column.slice(s![rows.clone()]), rows)).collect()
}

fn weighted_mean(values: ArrayView1<'_, f64>, weights: ArrayView1<'_, f64>) -> f64 {
    if values.len() > 1 && weights.sum() > 0.0 {
        values.dot(&weights) / weights.sum()
    } else {
        values[0]
    }
}

/// A narrower window holds one episode.
pub(super) fn smooths(window: u64) -> bool {
    window > 2
}

/// The mean of some runs' curves and its 95% confidence interval, as far as all of them reach.
fn over_seeds(logs: &[Log], x_column: &str, y_column: &str, window: u64) -> Result<Curve> {
    let mut curves = logs
        .iter()
        .map(|log| curve(log, x_column, y_column, window))
        .collect::<Result<Vec<_>>>()?;
    curves.retain(|curve| !curve.points.is_empty());
    if curves.len() <= 1 {
        return Ok(curves.pop().unwrap_or_default());
    }
    let end = |curve: &&Curve| curve.points[curve.points.len() - 1].0;
    let shortest = curves.iter().min_by(|a, b| end(a).total_cmp(&end(b)));
    let at = |&(x, _): &(f64, f64)| {
        (x, curves.iter().map(|curve| height_at(&curve.points, x)).collect())
    };
    let points = shortest.map_or(&[][..], |curve| &curve.points);
    let thinned = points.chunks((points.len() / LEAST_POINTS).max(1)).filter_map(<[_]>::last);
    Ok(with_band(thinned.map(at)))
}

/// A curve through the mean of each x's samples.
pub(super) fn with_band(samples: impl Iterator<Item = (f64, Vec<f64>)>) -> Curve {
    let samples: Vec<(f64, Vec<f64>)> = samples.collect();
    let seen = range_of(samples.iter().flat_map(|(_, ys)| ys).copied());
    let mut curve = Curve::default();
    for (x, ys) in samples {
        let Bar { mean, interval } = mean_over_seeds(&ys, seen);
        curve.points.push((x, mean));
        curve.band.push(interval.unwrap_or([mean; 2]));
    }
    curve
}

/// The interval keeps within all that was `seen`. Seeds too few for one get their own range.
pub(crate) fn mean_over_seeds(samples: &[f64], seen: [f64; 2]) -> Bar {
    let moments = Moments::of(samples);
    let own_range = (moments.variance() > 0.0).then_some(moments.range);
    let interval = if samples.len() < FEW_SAMPLES { None } else { mean_interval(&moments, seen) };
    Bar { mean: moments.mean, interval: interval.or(own_range) }
}

fn height_at(points: &[(f64, f64)], x: f64) -> f64 {
    let next = points.partition_point(|point| point.0 < x).min(points.len() - 1);
    let ((x0, y0), (x1, y1)) = (points[next.saturating_sub(1)], points[next]);
    if x1 > x0 { y0 + (y1 - y0) * (x - x0) / (x1 - x0) } else { y1 }
}
