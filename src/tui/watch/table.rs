//! A recording of a table's training, as it stands after some step.

use super::bars::Bars;
use super::heat::{self, Heat};
use super::layout::{Curve, Values, View};
use crate::base::number;
use crate::env::capability::{ILLEGAL, highest};
use crate::learn::recording::Recording;
use crate::report::spelling;
use crate::tui::rect::Rect;
use crate::tui::screen::Page;
use crate::tui::theme::Theme;

/// Of so many recent states, the predicted values are shown.
const RECENT_STATES: usize = 12;

/// What the person has chosen to look at.
#[derive(Clone, Copy, Default)]
pub(super) struct Focus {
    /// How many updates after the step's own.
    pub update: usize,
    /// How many grids after the agent's.
    pub layer: usize,
}

/// With a `remark`, that stands in place of the last update.
pub(super) fn draw(
    page: &mut Page,
    body: Rect,
    recording: &Recording,
    focus: Focus,
    curve: Curve<'_>,
    remark: Option<&str>,
) {
    let env = recording.env();
    let atlas = &*recording.atlas;
    let best = |s: usize| {
        let values = recording.values(s);
        let legal = (0..values.len()).filter(|&action| values[action] != ILLEGAL);
        let most = highest(values);
        heat::preferred(legal, |action| values[action] == most)
    };
    let values = if atlas.grids.is_empty() {
        bars(recording)
    } else {
        let place = |s: &Option<usize>| atlas.places.get((*s)?).copied();
        let last_place = recording.path().iter().rev().find_map(place);
        let actions = if recording.is_prediction { 0 } else { env.action_count() };
        let actions: Vec<String> = (0..actions).map(|action| env.action_name(action)).collect();
        Values::Heat(Heat {
            grids: &atlas.grids,
            name: if recording.is_prediction { "V(s)" } else { "max Q(s,·)" },
            values: (0..atlas.states.len()).map(|s| highest(recording.values(s))).collect(),
            best: &best,
            labels: heat::labels(&actions),
            here: recording.path().last().and_then(place).filter(|_| recording.step_count() > 0),
            layer: last_place.map_or(0, |place| place.grid) + focus.layer,
            has_colour: page.theme != Theme::Plain,
        })
    };
    let mut text = match remark {
        Some(remark) => vec![remark.to_owned()],
        None => recording
            .explain(focus.update)
            .map(|step| spelling::update_lines(&step, recording.rule, " (Tab: next)"))
            .unwrap_or_default(),
    };
    if recording.steps_left_out > 0 && recording.at() == recording.step_count() {
        let steps = number::counted(recording.steps_left_out as u64, "more step");
        text.insert(0, format!("The episode has {steps}, with no room to keep them for showing"));
    }
    View { board: env.render(), values, curve, text }.draw(page, body);
}

fn bars(recording: &Recording) -> Values<'static> {
    let path = recording.path();
    if recording.is_prediction {
        let mut states: Vec<usize> = Vec::new();
        for &s in path.iter().rev().flatten() {
            if states.len() < RECENT_STATES && !states.contains(&s) {
                states.push(s);
            }
        }
        states.sort_unstable();
        let rows = states.iter().map(|&s| (recording.state_name(s), recording.values(s)[0]));
        let marked = states.iter().position(|&s| path.last() == Some(&Some(s)));
        let title = "V(s) of the latest states".to_owned();
        return Values::Bars(
            vec![Bars { title, rows: rows.collect(), marked, total: states.len() }],
            RECENT_STATES + 1,
        );
    }
    let env = recording.env();
    let group = |s: usize, when: &str, taken: Option<usize>| {
        let values = recording.values(s);
        let legal = || (0..values.len()).filter(|&action| values[action] != ILLEGAL);
        Bars {
            title: format!("Q in {}{when}", recording.state_name(s)),
            rows: legal().map(|action| (env.action_name(action), values[action])).collect(),
            marked: legal().position(|action| Some(action) == taken),
            total: legal().count(),
        }
    };
    let taken = recording.last_step().map(|step| step.action);
    let groups = match *path {
        [.., Some(before), Some(s)] if before != s => {
            vec![group(s, "", None), group(before, ", just left", taken)]
        }
        [.., Some(s)] => vec![group(s, "", taken)],
        [.., Some(before), None] => vec![group(before, ", just left", taken)],
        _ => Vec::new(),
    };
    Values::Bars(groups, 2 * (env.action_count() + 1))
}
