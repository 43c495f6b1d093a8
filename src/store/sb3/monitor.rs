//! monitor.csv: a row for each episode, with its return `r`, its length `l`, and the time `t` of its end.

use std::path::{Path, PathBuf};

use ndarray::{Array1, Axis, concatenate};

use crate::base::error::{Error, Place, Result};
use crate::base::names;
use crate::base::sort::Order;
use crate::base::text::Text;
use crate::store::log::{Layout, Log};

const COLUMNS: [&str; 3] = ["r", "l", "t"];
pub(super) const LAYOUT: Layout = Layout { telling: &COLUMNS, usual: &COLUMNS };

/// Training that goes on in the same file restarts the clock, but not again within so few episodes.
const LEAST_SESSION: usize = 3;

struct Monitor {
    log: Log,
    /// When its clock began, in seconds since 1970.
    start: Option<f64>,
}

/// One log of all the episodes in `files`, in the order in which they ended.
pub(super) fn read(files: &[PathBuf]) -> Result<Log> {
    let mut monitors = files.iter().map(|file| Monitor::read(file)).collect::<Result<Vec<_>>>()?;
    let mut notes = notes_on_names(files);
    let first_start = monitors.iter().filter_map(|monitor| monitor.start).fold(f64::MAX, f64::min);
    let mut seconds = Vec::new();
    for (monitor, file) in monitors.iter_mut().zip(files) {
        if monitor.start.is_none() && files.len() > 1 {
            let file = file.display();
            notes.push(format!("{file} has no `t_start`, and is taken to begin with the others"));
        }
        let delay = monitor.start.map_or(0.0, |start| start - first_start);
        seconds.extend(monitor.clock()? + delay);
        monitor.check_episodes()?;
        notes.extend_from_slice(monitor.log.notes());
    }
    let mut order: Vec<usize> = (0..seconds.len()).collect();
    order.order_by(|&a, &b| seconds[a].total_cmp(&seconds[b]));
    let merged = |name: &str| {
        let parts = monitors.iter().map(|monitor| monitor.log.with_gaps(name).ok());
        let all = concatenate(Axis(0), &parts.collect::<Option<Vec<_>>>()?).ok()?;
        Some(all.select(Axis(0), &order))
    };

    let [returns, lengths] = ["r", "l"].map(|name| merged(name).expect("they were checked"));
    let mut steps = lengths.clone();
    steps.accumulate_axis_inplace(Axis(0), |before, total| *total += before);
    let mut columns = vec![
        ("episodes", Array1::from_shape_fn(order.len(), |row| row as f64 + 1.0)),
        ("steps", steps),
        ("seconds", Array1::from(seconds).select(Axis(0), &order)),
        ("mean_return", returns),
        ("mean_steps", lengths),
    ];
    columns.extend(merged("is_success").map(|values| ("success", values)));
    for name in monitors[0].log.column_names() {
        columns.extend(merged(name).map(|values| (name, values)));
    }
    Ok(Log::of_columns(&columns, Place::whole(files[0].display()), notes))
}

/// The monitors of a vector environment are numbered, and belong together.
fn notes_on_names(files: &[PathBuf]) -> Vec<String> {
    let name = |file: &PathBuf| file.file_name().unwrap_or_default().display().to_string();
    let is_numbered = |file: &PathBuf| name(file).starts_with(|c: char| c.is_ascii_digit());
    match files {
        [file] if is_numbered(file) && file.with_file_name("1.monitor.csv").exists() => {
            let file = file.display();
            vec![format!("{file} is one environment of several: give its folder to merge them")]
        }
        [_, _, ..] if !files.iter().all(is_numbered) => {
            let all = files.iter().map(name).collect::<Vec<_>>().join(", ");
            vec![format!("{all} are merged as one training: give the files to draw them apart")]
        }
        _ => Vec::new(),
    }
}

impl Monitor {
    fn read(file: &Path) -> Result<Self> {
        let text = Text::read(file)?;
        Ok(Self { start: start_in(&text.content), log: Log::parse_as(text, &LAYOUT)? })
    }

    fn check_episodes(&self) -> Result<()> {
        self.log.column("r")?;
        match self.log.column("l")?.iter().position(|&length| length < 0.0 || length.fract() != 0.0)
        {
            None => Ok(()),
            Some(row) => Err(Error::input("`l` is no count of steps here")
                .fix("write it as a whole number, with no marks")
                .at(self.log.place(row))),
        }
    }

    /// Its times, with each session's after the one before.
    fn clock(&mut self) -> Result<Array1<f64>> {
        let times = self.log.column("t")?.to_owned();
        let mut clock = times.clone();
        let mut session = 0;
        for row in 1..times.len() {
            if times[row] < times[row - 1] {
                if times[row] > times[row - 1] / 2.0 || row - session < LEAST_SESSION {
                    return Err(Error::input("`t` falls here, but it is the time so far")
                        .fix("sort the rows by t")
                        .at(self.log.place(row)));
                }
                session = row;
                self.log.note(row, "`t` begins again, so training is taken to go on here");
            }
            if session > 0 {
                clock[row] += clock[session - 1];
            }
        }
        Ok(clock)
    }
}

/// The first line is JSON, unless a spreadsheet has split it into cells and quoted them.
fn start_in(content: &str) -> Option<f64> {
    let mut words = content.lines().take(10).flat_map(|line| {
        line.split(|c: char| !c.is_alphanumeric() && !"._".contains(c))
            .filter(|word| !word.is_empty())
    });
    words.find(|word| names::same(word, "t_start"))?;
    words.next()?.parse().ok().filter(|start: &f64| start.abs() < 1e12)
}
