//! Observations that are real numbers.

use icelab::learners::QLearning;
use icelab::{
    Action, Env, Episode, EvalOptions, Lab, Learner, Outputs, Policy, Result, Space, State, Status,
    Step, Tensors, Training,
};

/// Rises by a half at each step from a whole start, and claims a space or none.
#[derive(Clone)]
struct Ramp(f64, Option<Space>);

impl Env for Ramp {
    type State = f64;

    fn reset(&mut self, _: u64) -> &f64 {
        self.0 = 0.0;
        &self.0
    }
    fn step(&mut self, _: Action) -> Result<Step> {
        self.0 += 0.5;
        Ok(Step::new(0.0, if self.0 < 1.5 { Status::Running } else { Status::Terminated }))
    }
    fn state(&self) -> &f64 {
        &self.0
    }
    fn action_count(&self) -> usize {
        3
    }
    fn legal_actions(&self) -> impl Iterator<Item = Action> {
        0..2
    }
    fn observation_space(&self) -> Option<Space> {
        self.1.clone()
    }
}

/// The task's space, and the features and the mask of each state that was acted in.
struct Seen {
    space: Space,
    rows: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Policy for Seen {
    fn rate(&self, _: State<'_>, _: &mut [f64]) {}
    fn save(&self) -> Result<Tensors> {
        Ok(Tensors::default())
    }
    fn load(&mut self, _: &Tensors) -> Result<()> {
        Ok(())
    }
}

struct Watcher(usize);

impl Learner for Watcher {
    type Policy = Seen;

    fn learn_episode(&mut self, seen: &mut Seen, episode: &mut Episode<'_>) -> Result<()> {
        loop {
            let mut features = vec![f64::NAN; seen.space.highest.len()];
            let mut mask = vec![f64::NAN; self.0];
            episode.state().write_features(&mut features);
            episode.state().write_mask(&mut mask);
            seen.rows.push((features, mask));
            let step = episode.step(0)?;
            if step.terminated || step.truncated {
                return Ok(());
            }
        }
    }
}

fn watch(env: &Ramp) -> Result<Seen> {
    let trained = Training::new(1).run(env, |task| {
        Ok((Watcher(task.action_count()), Seen { space: task.space().clone(), rows: Vec::new() }))
    });
    Ok(trained?.policy)
}

#[test]
fn a_plain_env_says_that_its_states_are_real_though_the_first_is_whole() {
    let ramp = Ramp(0.0, Some(Space::real(vec![[-1.0, 1.5]])));
    let seen = watch(&ramp).unwrap();
    assert!(seen.space.is_real() && seen.space.bounds() == [[-1.0, 1.5]]);
    let mask = vec![0.0, 0.0, f64::NEG_INFINITY];
    assert_eq!(seen.rows, [0.0, 0.5, 1.0].map(|height| (vec![height], mask.clone())));
    assert!(Training::new(1).tabular(QLearning, &ramp).is_err());

    let unsaid = watch(&Ramp(0.0, None)).err().unwrap().to_string();
    assert!(unsaid.contains("`Env::observation_space`"), "{unsaid}");
    let misfit = watch(&Ramp(0.0, Some(Space::real(vec![[0.0, 1.0]; 2])))).err().unwrap();
    assert!(misfit.to_string().contains("has 1 numbers, not 2"), "{misfit}");
}

#[test]
fn sessions_and_batches_give_real_numbers_or_refuse() {
    let lab = Lab::new();
    assert!(lab.session("cartpole", None).err().unwrap().to_string().contains("real_session"));
    assert!(lab.batch("cartpole", None, 2).err().unwrap().to_string().contains("real_batch"));
    for env in ["acrobot", "ice"] {
        let mut session = lab.real_session(env, None).unwrap();
        let width = session.reset(7).len();
        let mut observations = vec![f64::NAN; 2 * width];
        let outputs = Outputs {
            observations: &mut observations,
            masks: &mut vec![0; 2 * session.action_count()],
            rewards: &mut [0.0; 2],
            terminated: &mut [false; 2],
            truncated: &mut [false; 2],
        };
        lab.real_batch(env, None, 2).unwrap().reset_some(&[None, Some(7)], outputs).unwrap();
        assert_eq!(&observations[width..], session.state());
    }
    assert_eq!(lab.real_session("ice", None).unwrap().state(), &[8.0, 6.0, 1.0]);
}

#[test]
fn an_agent_is_asked_about_observations_that_were_rounded_but_not_about_others() {
    let mut adviser = Lab::new().adviser("heuristic", "mountain-car").unwrap();
    assert_eq!(adviser.predict(&[(-1.2f32).into(), 0.0], None).unwrap(), 2);
    assert_eq!(adviser.predict(&[0.0, (-0.07f32).into()], None).unwrap(), 0);
    for bad in [&[-1.21, 0.0][..], &[0.0, f64::NAN], &[0.0], &[0.0; 3]] {
        assert!(adviser.predict(bad, None).unwrap_err().to_string().contains("no state here"));
    }
    assert!(adviser.predict(&[0.55, 0.01], None).unwrap_err().to_string().contains("terminal"));
}

#[test]
fn a_function_is_told_the_real_numbers() {
    let lab = Lab::new().with_agent("rocking", |situation| {
        assert!(situation.observation.is_empty());
        Ok(if situation.features[1] > 0.0 { 2 } else { 0 })
    });
    let mut options = EvalOptions::default();
    options.env = Some("mountain-car".to_owned());
    options.episodes = 2;
    assert!(lab.evaluate("rocking", &options).unwrap().mean_return > -200.0);
}
