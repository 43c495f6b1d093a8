//! Learners with a policy of their own.

use icelab::{
    Episode, EvalOptions, Key, Lab, Learner, LearnerEntry, Policy, Result, SolveOptions, State,
    Tensors,
};

use crate::runs::{Runs, plain_icelab};

/// The same ratings in every state.
struct Fixed {
    ratings: Vec<f64>,
    is_stochastic: bool,
}

impl Policy for Fixed {
    fn rate(&self, _: State<'_>, ratings: &mut [f64]) {
        for (action, rating) in ratings.iter_mut().enumerate() {
            *rating = self.ratings[action % self.ratings.len()];
        }
    }
    fn is_stochastic(&self) -> bool {
        self.is_stochastic
    }
    // A Q-table has an array of this name too.
    fn save(&self) -> Result<Tensors> {
        Ok(Tensors::default().with_array("values", &[self.ratings.len()], self.ratings.clone()))
    }
    fn load(&mut self, tensors: &Tensors) -> Result<()> {
        assert_eq!(tensors.shapes().count(), 1);
        self.ratings = tensors.get("values")?;
        Ok(())
    }
}

/// Plays at random, and adds `drift` times all steps so far to the first rating.
struct Counter {
    drift: f64,
    steps: u64,
    actions: usize,
}

impl Learner for Counter {
    type Policy = Fixed;

    fn learn_episode(&mut self, policy: &mut Fixed, episode: &mut Episode<'_>) -> Result<()> {
        loop {
            let action = episode.sample(&vec![1.0; self.actions])?;
            let step = episode.step(action)?;
            self.steps += 1;
            if step.terminated || step.truncated {
                policy.ratings[0] += self.drift * self.steps as f64;
                return Ok(());
            }
        }
    }
    fn save(&self) -> Result<Tensors> {
        Ok(Tensors::default().with_array("values", &[], vec![self.steps]))
    }
    fn load(&mut self, _: &mut Fixed, tensors: &Tensors) -> Result<()> {
        self.steps = tensors.get("values")?[0];
        Ok(())
    }
}

fn lab() -> Lab {
    const KEYS: &[Key] =
        &[Key::new("ratings", ""), Key::new("stochastic", ""), Key::new("alpha", "")];
    let entry = LearnerEntry::new("fixed", "", KEYS, |settings, task| {
        let ratings = settings.value("ratings", vec![1.0])?;
        let policy = Fixed { ratings, is_stochastic: settings.flag("stochastic", true)? };
        Ok((
            Counter {
                drift: settings.number("alpha", 0.0, 0.0..=9.0)?,
                steps: 0,
                actions: task.action_count(),
            },
            policy,
        ))
    });
    Lab::new().with_learner(entry.without(&["alpha", "gamma", "exploration"]))
}

/// Right reaches the goal. The other actions stay put.
const STRIP: &str =
    "env = { kind = 'frozen-lake', layout = 'SG', slippery = false, max_steps = 2 }";

fn evaluate(lab: &Lab, run: &str) -> Result<f64> {
    let mut options = EvalOptions::default();
    options.episodes = 10_000;
    Ok(lab.evaluate(run, &options)?.mean_return)
}

#[test]
fn a_stochastic_policy_is_sampled_and_evaluated_exactly_with_or_without_its_code() {
    let runs = Runs::new();
    let config = format!(
        "{STRIP}\nlearner = {{ kind = 'fixed', ratings = [3, 0, 1, 0] }}\ntrain.episodes = 1"
    );
    runs.train(&lab(), "run", &config).unwrap();
    let expected = 1.0 - 0.75 * 0.75;
    let exact = &plain_icelab("inspect", &runs.path("run")).unwrap()["exact"];
    assert_eq!(
        (exact["expected_return"].as_f64(), exact["gap"].as_f64()),
        (Some(expected), Some(1.0 - expected))
    );
    let sampled = [lab(), Lab::new()].map(|lab| evaluate(&lab, &runs.name("run")).unwrap());
    assert!(sampled[0] == sampled[1] && (sampled[0] - expected).abs() < 0.02, "{sampled:?}");
    let search = format!("expectimax:value={}", runs.name("run"));
    assert!(evaluate(&lab(), &search).unwrap_err().to_string().contains("a search needs values"));
}

#[test]
fn what_it_does_not_take_from_the_lab_is_neither_logged_nor_advised() {
    let runs = Runs::new();
    let config = "env = { kind = 'frozen-lake', layout = 'SG', slippery = false }
        learner = { kind = 'fixed', ratings = [1, 0, 0, 0], stochastic = false }
        exploration.epsilon = 0.5\ntrain.episodes = 500";
    let report = runs.train(&lab(), "run", config).unwrap();
    assert!(report.notes.iter().any(|note| note.contains("[exploration] is not used")));
    let read = |file| std::fs::read_to_string(report.run.join(file)).unwrap();
    let findings = plain_icelab("inspect", &report.run).unwrap()["findings"].to_string();
    assert!(findings.contains("train.episodes"), "{findings}");
    for text in [read("config.toml"), read("curve.csv"), findings] {
        assert!(["epsilon", "gamma", "init"].iter().all(|key| !text.contains(key)), "{text}");
    }
    let error =
        runs.train(&lab(), "other", &format!("{STRIP}\nlearner = {{ kind = 'fixed', gamma = 1 }}"));
    assert!(error.unwrap_err().to_string().contains("unknown key `learner.gamma`"));
}

#[test]
fn the_learners_own_arrays_come_back_at_a_resume() {
    Runs::new().assert_resumes_exactly(
        &lab(),
        &format!("{STRIP}\nlearner = {{ kind = 'fixed', alpha = 2 }}"),
        200,
    );
}

#[test]
fn where_states_cannot_be_listed_the_policy_needs_its_code_and_plays_legal_moves() {
    let runs = Runs::new();
    let config = "env.kind = 'tictactoe'\nlearner.kind = 'fixed'\ntrain.episodes = 20";
    let report = runs.train(&lab(), "run", config).unwrap();
    assert!(
        std::fs::read_to_string(report.run.join("config.toml"))
            .unwrap()
            .contains("opponent = \"random\"")
    );
    assert!(
        evaluate(&lab(), &runs.name("run")).unwrap() < -0.5,
        "the heuristic beats random moves"
    );
    assert!(plain_icelab("eval", &report.run).unwrap_err().contains("needs the learner `fixed`"));
    let error =
        runs.train(&lab(), "self", &format!("{config}\ntrain.opponent = 'self'")).unwrap_err();
    assert!(error.to_string().contains("learns for one side"), "{error}");
}

#[test]
fn ratings_that_give_no_action_are_an_error() {
    let cases = [
        ("[0]", true, "or all 0"),
        ("[2, -1]", true, "are negative"),
        ("[nan]", true, "infinite or NaN"),
        ("[1, nan]", false, "infinite or NaN"),
        ("[-inf]", false, "no legal action a value"),
    ];
    for (ratings, stochastic, message) in cases {
        let config = format!(
            "{STRIP}\nlearner = {{ kind = 'fixed', ratings = {ratings}, stochastic = {stochastic} }}"
        );
        let error = Runs::new().train(&lab(), "run", &config).unwrap_err().to_string();
        assert!(error.contains(message), "{ratings}: {error}");
    }
}

#[test]
fn the_short_corridor_has_the_books_values() {
    for (right, wanted) in [(0.586, -11.66), (0.95, -44.21), (0.05, -82.1)] {
        let runs = Runs::new();
        let config = format!(
            "env.kind = 'short-corridor'\nlearner = {{ kind = 'fixed', ratings = [{}, {right}] }}
            train.episodes = 1\neval.episodes = 1",
            1.0 - right
        );
        runs.train(&lab(), "run", &config).unwrap();
        let mut options = SolveOptions::default();
        options.policy = Some(runs.name("run"));
        let exact = lab().solve_with("short-corridor", &options).unwrap().expected_return.unwrap();
        assert!((exact - wanted).abs() < 0.01, "{exact}");
    }
}
