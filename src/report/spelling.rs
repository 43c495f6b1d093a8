//! A learner's update or a solver's sweep in words, in the book's symbols, and in its own numbers.

use super::values::Names;
use crate::base::number;
use crate::base::sort::Order;
use crate::learn::explanation::{ExplainedStep, ExplainedUpdate, Terms};
use crate::learn::update_rule::{Target, UpdateRule};
use crate::policy::journal::Update;
use crate::search::stepwise::{BackedUpAction, Backup, Event, Stepwise};

/// A line has room for so many terms of a sum.
const TERMS: usize = 4;

/// Writes numbers that belong together to the same decimal places.
#[derive(Clone, Copy)]
struct Places(usize);

impl Places {
    /// Four digits of the largest, or three below 1.
    pub fn of(numbers: &[f64]) -> Self {
        let sizes = numbers.iter().map(|number| number.abs()).filter(|size| size.is_finite());
        let largest = sizes.fold(0.0, f64::max);
        Self(if largest < 1e-12 {
            3
        } else {
            number::decimals_for(largest, 3 + i32::from(largest >= 1.0))
        })
    }

    pub fn write(self, value: f64) -> String {
        if value.abs() >= 1e12 { format!("{value:.3e}") } else { number::fixed(value, self.0) }
    }

    fn operand(self, value: f64) -> String {
        operand(self.write(value))
    }
}

/// A number that follows an operator.
fn operand(number: String) -> String {
    if number.starts_with('-') { format!("({number})") } else { number }
}

/// `how_to_go_on` follows the count of updates, where there are several.
pub(crate) fn update_lines(
    step: &ExplainedStep,
    rule: UpdateRule,
    how_to_go_on: &str,
) -> Vec<String> {
    let ExplainedStep { state, action, reward, next_state, updates, .. } = step;
    let next = next_state.as_deref().unwrap_or("terminal");
    let reward = number::short(*reward);
    let mut lines =
        vec![format!("state {state}   action {action}   reward {reward}   next state {next}")];
    let Some(update) = &step.update else {
        lines.push(match rule {
            UpdateRule::MonteCarlo(_) => {
                "No update: Monte Carlo waits for the episode's return".to_owned()
            }
            UpdateRule::NStep(n) => format!("No update: the first waits for {n} rewards"),
            _ => "No update followed this step".to_owned(),
        });
        return lines;
    };
    let [symbols, numbers, words] = match &update.terms {
        Some(terms) => with_terms(step, update, terms, rule),
        None => bare(update),
    };
    lines.extend([symbols, numbers, words]);
    if update.seen.estimate.is_some() {
        let Update { old, new, .. } = update.seen;
        let [old, new] = [old, new].map(|value| Places::of(&[old, new]).write(value));
        lines.push(format!(
            "A coin chose Q₁. The table, the mean of Q₁ and Q₂, went from {old} to {new}"
        ));
    }
    if *updates > 1 {
        let origin = match rule {
            UpdateRule::Dyna | UpdateRule::Sweeping if update.index > 0 => ", made in planning",
            _ => "",
        };
        let [place, all] = [update.index + 1, *updates].map(|count| number::count(count as u64));
        lines.push(format!("Update {place} of {all} after this step{origin}{how_to_go_on}"));
    }
    lines
}

/// `Q(2,3 right)` or `V(C)`.
fn subject(update: &ExplainedUpdate, table: &str) -> String {
    match &update.action {
        Some(action) => format!("{table}({} {action})", update.state),
        None => format!("{table}({})", update.state),
    }
}

/// Only what the table saw.
fn bare(update: &ExplainedUpdate) -> [String; 3] {
    let Update { old, new, .. } = update.seen;
    let places = Places::of(&[old, new]);
    let subject = subject(update, if update.action.is_some() { "Q" } else { "V" });
    [
        "new value ← old value + change".to_owned(),
        format!(
            "{subject} ← {} + {} = {}",
            places.write(old),
            places.operand(new - old),
            places.write(new)
        ),
        "The table sees the change, and not how the learner came to it".to_owned(),
    ]
}

/// What multiplies the error: in symbols, in numbers, and in words.
fn step_size(seen: Update, alpha: f64, rule: UpdateRule) -> [String; 3] {
    let [rate, weight] = [alpha, seen.weight].map(number::short);
    let (symbol, word) = match (seen.count, rule) {
        (Some(count), _) if seen.weight == 1.0 && count.fract() == 0.0 => {
            let share = format!("1/{}", number::short(count));
            return ["1/n".to_owned(), share.clone(), format!("learning rate {share}")];
        }
        (Some(count), _) => {
            let share = number::short(if seen.weight == 0.0 { 0.0 } else { seen.weight / count });
            let words = format!("importance-sampling ratio ρ {weight}");
            return ["ρ/Σρ".to_owned(), share, words];
        }
        (None, UpdateRule::Traces(_)) => ("z", "trace z"),
        (None, _) if seen.weight != 1.0 => ("ρ", "ratio ρ"),
        (None, _) => return ["α".to_owned(), rate.clone(), format!("learning rate α {rate}")],
    };
    [
        format!("α {symbol}"),
        format!("{rate} × {weight}"),
        format!("learning rate α {rate}   {word} {weight}"),
    ]
}

fn with_terms(
    step: &ExplainedStep,
    update: &ExplainedUpdate,
    terms: &Terms,
    rule: UpdateRule,
) -> [String; 3] {
    let seen = update.seen;
    let (table, old, new) = match (seen.estimate, &update.action) {
        (Some(estimate), _) => ("Q₁", estimate, estimate + seen.change),
        (None, Some(_)) => ("Q", seen.old, seen.new),
        (None, None) => ("V", seen.old, seen.new),
    };
    let value = format!("{table}({})", if update.action.is_some() { "S,A" } else { "S" });
    let value = if terms.is_of_step { value } else { value.replace('S', "s").replace('A', "a") };
    let places = Places::of(&[old, new, terms.target.unwrap_or(terms.error)]);
    let [size_symbol, size, size_words] = step_size(seen, terms.alpha, rule);
    let [old, new, error] = [old, new, terms.error].map(|number| places.write(number));
    let (target_name, error_name) = match rule {
        UpdateRule::NStep(_) => ("n-step return", "error"),
        UpdateRule::MonteCarlo(name) => (name, "error"),
        UpdateRule::Sweeping => ("expected target", "Bellman error"),
        _ => ("TD target", "TD error"),
    };
    let subject = subject(update, table);
    let Some(target) = terms.target.map(|target| places.write(target)) else {
        return [
            format!("{value} ← {value} + {size_symbol} δ, where δ is this step's TD error"),
            format!("{subject} ← {old} + {size} × {} = {new}", operand(error.clone())),
            format!("TD error δ {error}   {size_words}"),
        ];
    };
    let reward = number::short(step.reward);
    let (target_symbols, target_numbers) = match terms.bootstrap {
        Some((gamma, next)) => (
            format!("R + γ {}", next_value(rule, update.action.is_some())),
            format!("{reward} + {} × {}", number::short(gamma), places.operand(next)),
        ),
        None if terms.is_of_step => ("R".to_owned(), reward),
        None if rule == UpdateRule::Dyna && update.index > 0 => {
            ("the model's TD target".to_owned(), target.clone())
        }
        None if rule == UpdateRule::Sweeping => {
            ("the model's expected target".to_owned(), target.clone())
        }
        None => (target_name.to_owned(), target.clone()),
    };
    [
        format!("{value} ← {value} + {size_symbol} [{target_symbols} − {value}]"),
        format!(
            "{subject} ← {old} + {size} × [{target_numbers} − {}] = {new}",
            operand(old.clone())
        ),
        format!("{target_name} {target}   {error_name} {error}   {size_words}"),
    ]
}

fn next_value(rule: UpdateRule, has_actions: bool) -> &'static str {
    match rule.target() {
        _ if !has_actions => "V(S′)",
        Some(Target::Max) => "max Q(S′,·)",
        Some(Target::NextAction) => "Q(S′,A′)",
        Some(Target::Expectation) => "Σ π(a|S′) Q(S′,a)",
        None => "Q₂(S′, argmax Q₁(S′,·))",
    }
}

pub(crate) fn sweep_lines(method: &Stepwise, names: &Names) -> Vec<String> {
    match &method.last {
        Event::Start => vec!["Every value begins at 0".to_owned()],
        Event::Sweep(_, None) => vec!["This sweep changed no value".to_owned()],
        Event::Sweep(changed, Some(backup)) => backup_lines(method, names, *changed, backup),
        Event::Improvement(0) => {
            vec!["The policy is greedy for its own values, and so optimal".to_owned()]
        }
        Event::Improvement(changed) => vec![
            format!(
                "Policy improvement changed the action in {}",
                number::counted(*changed as u64, "state")
            ),
            "π(s) ← argmax q(s,a), where q(s,a) = Σ p(s′,r|s,a) [r + γ V(s′)]".to_owned(),
        ],
    }
}

fn backup_lines(
    method: &Stepwise,
    names: &Names,
    changed: usize,
    Backup { state, old, new, actions }: &Backup,
) -> Vec<String> {
    let name = names.states.iter().find(|row| row.0 == *state).map_or("", |row| &row.1);
    let places = Places::of(&[*old, *new]);
    let [old, new] = [*old, *new].map(|value| places.write(value));
    let changed = number::counted(changed as u64, "value");
    let mut lines =
        vec![format!("This sweep changed {changed}, and most that of {name}, from {old}")];
    let Some(first) = actions.first() else { return lines };
    let term = |action: &BackedUpAction| match action.probability {
        Some(share) => {
            format!("{} × {}", number::short(share), operand(places.write(action.q)))
        }
        None => format!("{} {}", names.actions[action.action], places.write(action.q)),
    };
    let terms: Vec<String> = actions.iter().map(term).collect();
    let (symbols, numbers) = match first.probability {
        Some(_) => ("Σ π(a|s) q(s,a)", some_of(terms, TERMS, " + ")),
        None => ("max q(s,a)", format!("max({})", some_of(terms, TERMS, ", "))),
    };
    let gamma = number::short(method.gamma);
    let outcome = |&[probability, reward, next]: &[f64; 3]| {
        let [probability, reward] = [probability, reward].map(number::short);
        format!("{probability} × [{reward} + {gamma} × {}]", operand(places.write(next)))
    };
    let mut likeliest = first.outcomes.clone();
    likeliest.order_by(|a, b| b[0].total_cmp(&a[0]));
    let outcomes = some_of(likeliest.iter().take(TERMS).map(outcome).collect(), TERMS - 1, " + ");
    lines.extend([
        format!("V(s) ← {symbols}, where q(s,a) = Σ p(s′,r|s,a) [r + γ V(s′)]"),
        format!("V({name}) ← {numbers} = {new}"),
        format!(
            "q({name} {}) = {outcomes} = {}",
            names.actions[first.action],
            places.write(first.q)
        ),
    ]);
    lines
}

/// The first `count` terms, and a mark for the rest.
fn some_of(mut terms: Vec<String>, count: usize, between: &str) -> String {
    if terms.len() > count {
        terms.truncate(count);
        terms.push("…".to_owned());
    }
    terms.join(between)
}
