//! The k-armed testbed (Sutton and Barto, section 2.3). One pull is one episode.

use super::normal::standard_normal;
use super::scenery::{CURRENT, Sampler};
use super::{Finite, Scenery, Transition, scenes};
use crate::base::canvas::{Canvas, Style};
use crate::base::error::Result;
use crate::base::seed::Stream;
use crate::base::settings::{Key, Layer, Settings};
use crate::env::rules::{Action, Outcome, REWARDS};

pub(crate) const KEYS: &[Key] = &[
    Key::new("arms", "how many arms there are; default 10"),
    Key::new("mean", "the mean of the arms' true values; default 0"),
    Key::new("spread", "the standard deviation of the true values; default 1"),
    Key::new("seed", "which true values are drawn; default: the run's seed, or 0"),
    Key::new("means", "a list of your own true values, instead of the four keys above"),
    Key::new("noise", "the standard deviation of a reward; default 1"),
];

const MAX_ARMS: usize = 10_000;

pub(crate) fn from_settings(settings: &mut Settings) -> Result<Finite> {
    let values = match settings.array("means", "a list of numbers, such as [0.2, 0.5]")? {
        Some(means) => given_values(means, settings)?,
        None => drawn_values(settings)?,
    };
    let noise = settings.number("noise", 1.0, 0.0..=*REWARDS.end())?;
    Ok(Finite::new(Bandit { values, noise }, [(1.0, 0)], |bandit, _, arm| {
        vec![Transition::certain(0, bandit.values[arm], true)]
    }))
}

fn drawn_values(settings: &mut Settings) -> Result<Vec<f64>> {
    let arms = settings.count("arms", 10, 1..=MAX_ARMS as u64)?;
    let mean = settings.number("mean", 0.0, REWARDS)?;
    let spread = settings.number("spread", 1.0, 0.0..=*REWARDS.end())?;
    let mut rng = Stream::Map.rng(settings.count("seed", 0, 0..=u64::MAX)?);
    Ok((0..arms).map(|_| mean + spread * standard_normal(&mut rng)).collect())
}

fn given_values(means: Vec<f64>, settings: &mut Settings) -> Result<Vec<f64>> {
    if !(1..=MAX_ARMS).contains(&means.len()) || !means.iter().all(|mean| REWARDS.contains(mean)) {
        let expected =
            format!("must list from 1 to {MAX_ARMS} numbers, each within ±{:e}", REWARDS.end());
        return Err(settings.error("means", expected));
    }
    for key in ["arms", "mean", "spread", "seed"] {
        if settings.layer(key) > Some(Layer::Default) {
            let place = settings.place(key);
            settings.note(format!("{place}: `{key}` is not used, since `means` gives the arms"));
        }
    }
    settings.record("means", means.clone());
    Ok(means)
}

struct Bandit {
    /// Each arm's expected reward.
    values: Vec<f64>,
    noise: f64,
}

impl Scenery for Bandit {
    fn action_count(&self) -> usize {
        self.values.len()
    }

    fn action_name(&self, arm: Action) -> String {
        (arm + 1).to_string()
    }

    fn state_count(&self) -> usize {
        1
    }

    fn state_name(&self, _: usize) -> String {
        "bandit".to_owned()
    }

    /// With room to spare, so that a solver sees that it does not matter.
    fn step_limit(&self) -> u64 {
        10
    }

    fn draw(&self, _: usize) -> Canvas {
        const IN_A_ROW: usize = 5;
        const MAX_SHOWN: usize = 50;
        let arms = self.values.len();
        let pitch = 5;
        let rows = arms.min(MAX_SHOWN).div_ceil(IN_A_ROW);
        let mut canvas = Canvas::new(pitch * IN_A_ROW, rows + 1);
        let caption = if arms == 1 { "1 arm".to_owned() } else { format!("{arms} arms") };
        canvas.write(0, 0, &caption, Style::PLAIN);
        for arm in 0..arms.min(MAX_SHOWN) {
            let label = format!("[{:2}]", arm + 1);
            canvas.write(pitch * (arm % IN_A_ROW), 1 + arm / IN_A_ROW, &label, CURRENT);
        }
        canvas.with_scene(scenes::slot_machines(arms.min(MAX_SHOWN)))
    }

    fn sampler(&self) -> Option<Sampler> {
        let values = self.values.clone();
        let noise = self.noise;
        Some(Box::new(move |arm, rng| {
            let reward = values[arm] + noise * standard_normal(rng);
            Outcome { state: 0, reward, ended: true }
        }))
    }
}
