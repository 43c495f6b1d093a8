//! Writing curve.csv or eval.csv row by row, and the same rows for TensorBoard.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::events;
use crate::base::error::{Error, Result};
use crate::base::files::{self, File};
use crate::base::text::csv_line;
use crate::eval::tally::Tally;
use crate::learn::schedule::Counts;

pub(crate) const COLUMNS: [&str; 6] =
    ["episodes", "steps", "seconds", "mean_return", "mean_steps", "truncated"];

/// What an opponent's column of eval.csv begins with.
pub(crate) const OPPONENT_PREFIX: &str = "vs_";

struct Appender {
    path: PathBuf,
    file: BufWriter<File>,
}

impl Appender {
    fn after(path: PathBuf, beginning: &[u8]) -> Result<Self> {
        files::write_whole(&path, &[beginning])?;
        let file = files::open_to_append(&path).map_err(|error| Error::writing(&path, error))?;
        Ok(Self { path, file: BufWriter::new(file) })
    }

    fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(|error| Error::writing(&self.path, error))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|error| Error::writing(&self.path, error))
    }
}

pub(crate) struct Journal {
    csv: Appender,
    /// The event file, and each column's tag.
    events: Option<(Appender, Vec<String>)>,
    /// Those of its last row.
    last_episodes: Option<u64>,
    /// Those of its header. A resumed log gains none that a later release added.
    columns: usize,
}

impl Journal {
    /// The first line of a log, with `extra` columns after the usual ones.
    pub fn header<'a>(extra: impl Iterator<Item = &'a str>) -> String {
        csv_line(COLUMNS.into_iter().chain(extra))
    }

    /// Begins `file` afresh with `text`: a header, and any rows so far.
    pub fn open(folder: &Path, file: &str, text: &str, tensorboard: bool) -> Result<Self> {
        let mut journal = Self {
            csv: Appender::after(folder.join(file), text.as_bytes())?,
            events: None,
            last_episodes: text.lines().last().and_then(|row| row.split(',').next()?.parse().ok()),
            columns: text.lines().next().map_or(0, |header| header.split(',').count()),
        };
        if tensorboard {
            // TensorBoard follows only one file in a folder.
            let folder = folder.join("tensorboard").join(file.trim_end_matches(".csv"));
            let mut lines = text.lines();
            let tags = lines.next().unwrap_or_default().split(',').map(str::to_owned).collect();
            let (name, opening) = events::next_file(&folder);
            journal.events = Some((Appender::after(folder.join(name), &opening)?, tags));
            for line in lines {
                journal.write_event(line)?;
            }
        }
        Ok(journal)
    }

    /// A run that ends where it has just evaluated gets no second row, as an unbroken one has none.
    /// NaN is a gap: an empty cell, and no point for TensorBoard.
    pub fn row(&mut self, done: Counts, seconds: f64, tally: &Tally, extra: &[f64]) -> Result<()> {
        if self.last_episodes.replace(done.episodes) == Some(done.episodes) {
            return Ok(());
        }
        let mut values = Vec::new();
        tally.push_means(&mut values);
        values.extend(extra);
        values.truncate(self.columns.saturating_sub(3));
        let mut line = format!("{},{},{seconds:.6}", done.episodes, done.steps);
        for value in values {
            line.push(',');
            if !value.is_nan() {
                // Seven digits are more than a mean is good for, and keep the file small.
                line += &(value as f32).to_string();
            }
        }
        self.write_event(&line)?;
        self.csv.write((line + "\n").as_bytes())
    }

    fn write_event(&mut self, line: &str) -> Result<()> {
        let Some((file, tags)) = &mut self.events else { return Ok(()) };
        let step = line.split(',').nth(1).and_then(|steps| steps.parse().ok()).unwrap_or(0);
        let cells = tags.iter().zip(line.split(',')).filter(|(tag, _)| *tag != "steps");
        file.write(&events::scalars(
            step,
            cells.filter_map(|(tag, cell)| Some((tag.clone(), cell.parse().ok()?))),
        ))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.csv.flush()?;
        if let Some((events, _)) = &mut self.events {
            events.flush()?;
        }
        Ok(())
    }

    /// All of the file so far.
    pub fn text(&mut self) -> Result<Vec<u8>> {
        self.flush()?;
        files::read_again(self.csv.file.get_mut(), &self.csv.path)
    }

    pub fn is_in_place(&self) -> bool {
        files::is_at(self.csv.file.get_ref(), &self.csv.path)
    }

    /// Goes on in another folder, with all its rows so far.
    pub fn move_to(&mut self, folder: &Path) -> Result<()> {
        let text = self.text()?;
        let file = self.csv.path.file_name().unwrap_or_default().to_string_lossy();
        *self = Self::open(folder, &file, &String::from_utf8_lossy(&text), self.events.is_some())?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_an_empty_cell_and_no_event_also_after_a_resume() {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let header = Journal::header(["loss", "mean_q"].into_iter());
        let mut journal = Journal::open(folders[0].path(), "curve.csv", &header, true).unwrap();
        let mut tally = Tally::new(0);
        tally.episodes = 1;
        for (episodes, extra) in [(1, [f64::NAN; 2]), (2, [f64::NAN, 0.5])] {
            journal.row(Counts { episodes, steps: episodes }, 1.0, &tally, &extra).unwrap();
        }
        journal.move_to(folders[1].path()).unwrap();
        let text = String::from_utf8(journal.text().unwrap()).unwrap();
        assert_eq!(text, header + "1,1,1.000000,0,0,0,,\n2,2,1.000000,0,0,0,,0.5\n");
        for folder in folders {
            let file = folder.path().join("tensorboard/curve/events.out.tfevents.icelab");
            let events = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
            let points = ["mean_return", "loss", "mean_q"].map(|tag| events.matches(tag).count());
            assert_eq!(points, [2, 0, 1]);
        }
    }
}
