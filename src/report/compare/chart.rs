//! A comparison as bars.

use super::basis;
use crate::base::number;
use crate::eval::compare::Comparison;
use crate::eval::evaluation::{Evaluation, RETURN};
use crate::eval::objective::Objective;
use crate::report::chart::Page;
use crate::report::chart::bars::{Bar, BarChart, BarPanel};

pub(crate) fn comparison_chart(comparison: &Comparison) -> BarChart {
    // A bar cannot show that a forfeit ranks last, so it is drawn only where all forfeited.
    let (mut drawn, mut left_out): (Vec<&Evaluation>, Vec<&Evaluation>) =
        comparison.agents.iter().partition(|agent| agent.forfeits == 0);
    if drawn.is_empty() {
        drawn.append(&mut left_out);
    }
    let panel = |x_label: &str, bar: fn(&Evaluation) -> Bar| BarPanel {
        x_label: x_label.to_owned(),
        bars: drawn.iter().copied().map(bar).collect(),
    };
    let mut panels =
        vec![panel("Mean return", |agent| Bar { mean: agent.mean_return, interval: agent.ci95 })];
    if comparison.is_round_robin() {
        panels[0] = panel("Elo (the mean is 0)", |agent| {
            let record = agent.record.as_ref();
            Bar {
                mean: record.and_then(|record| record.elo).unwrap_or(0.0),
                interval: record.and_then(|record| record.elo_ci95),
            }
        });
    }
    if comparison.objective == Objective::FewestSteps {
        panels.push(panel("Mean steps (fewer is better)", |agent| Bar {
            mean: agent.mean_steps,
            interval: agent.steps_ci95,
        }));
    }
    let played = if comparison.is_round_robin() {
        let games = number::counted(comparison.agents[0].episodes, "game");
        format!("{}: {games} each, on the same seeds", comparison.env)
    } else {
        basis(comparison)
    };
    let mut title = format!("Agents on {}", comparison.env.split(':').next().unwrap_or_default());
    if !left_out.is_empty() {
        let names: Vec<&str> = left_out.iter().map(|agent| agent.agent.as_str()).collect();
        title += &format!(", without those that forfeited: {}", names.join(", "));
    }
    let over = if comparison.is_over_seeds() { " over seeds" } else { "" };
    let page = Page {
        title,
        subtitle: format!("{played}  ·  95% intervals{over}"),
        size: (1600, (2.0 * BarChart::height_for(drawn.len())).min(8000.0) as u32),
    };
    // A bare bar would look like the surest of all.
    let is_unbounded = |agent: &Evaluation| {
        agent.ci95.is_none() && agent.runs(RETURN).windows(2).any(|two| two[0] != two[1])
    };
    let label = |agent: &&Evaluation| match agent.forfeits {
        0 if is_unbounded(agent) => format!("{} (too few seeds)", agent.agent),
        0 => agent.agent.clone(),
        forfeits => format!("{} ({})", agent.agent, number::counted(forfeits, "forfeit")),
    };
    BarChart { page, labels: drawn.iter().map(label).collect(), panels }
}
