//! A tabular learner of someone else's.

use icelab::learners::{DoubleQ, ExpectedSarsa, QLearning, Sarsa};
use icelab::{
    Config, Env, Episode, Error, EvalOptions, Lab, Learner, LearnerEntry, QTable, Result,
};
use icelab::{Key, Source, SweepOptions, Tensors, Trained, Training, TrialStatus};

use crate::learner::{MonteCarlo, lab};
use crate::runs::{Runs, plain_icelab};

const LAKE: &str = "env = { kind = 'frozen-lake', slippery = false }
    learner = { kind = 'my-monte-carlo', alpha = 0.05, gamma = 0.9, init = 1.0 }
    exploration.epsilon = 0.1";

#[test]
fn the_example_is_short_and_is_the_one_in_the_docs() {
    let example = include_str!("../../examples/learner.rs");
    assert!(example.lines().count() < 60);
    let code = &example[example.find("use std").unwrap()..];
    assert!(include_str!("../../docs/writing-a-learner.md").contains(code));
}

#[test]
fn it_learns_resumes_and_is_judged_by_an_icelab_that_does_not_know_it() {
    let runs = Runs::new();
    runs.assert_resumes_exactly(&lab(), LAKE, 2000);
    let run = runs.path("whole");
    let exact = &plain_icelab("inspect", &run).unwrap()["exact"];
    assert_eq!((exact["expected_return"].as_f64(), exact["gap"].as_f64()), (Some(1.0), Some(0.0)));
    assert_eq!(plain_icelab("eval", &run).unwrap()["mean_return"], 1.0);
    assert!(plain_icelab("replay", &run).is_ok());
    assert!(plain_icelab("train --resume", &run).unwrap_err().contains("a run holds no code"));
    let verified = plain_icelab("verify", &run).unwrap().to_string();
    assert!(verified.contains("unverifiable") && verified.contains("my-monte-carlo"), "{verified}");
    let verify = ["icelab", "verify", "--strict", &runs.name("halves")].map(Into::into);
    assert_eq!(icelab::command_line(lab(), verify), 0);
}

#[test]
fn it_is_swept_and_compared_beside_ours() {
    let runs = Runs::new();
    let config = format!(
        "{LAKE}\ntrain.episodes = 1000\neval.episodes = 5
        sweep = {{ seeds = 3, grid.learner.kind = ['my-monte-carlo', 'q-learning'] }}"
    );
    let mut options = SweepOptions::default();
    options.out = Some(runs.path("sweep"));
    let report = lab().sweep(&Config::parse(&config).unwrap(), &options).unwrap();
    assert_eq!(
        report.trials.iter().filter(|trial| trial.status == TrialStatus::Trained).count(),
        6
    );
    let comparison =
        Lab::new().compare(&[&runs.name("sweep"), "random"], &EvalOptions::default(), None);
    let agents = comparison.unwrap().agents;
    let mean = |name| agents.iter().find(|agent| agent.agent == name).unwrap().mean_return;
    assert_eq!([mean("my-monte-carlo"), mean("q-learning")], [1.0, 1.0]);
    assert!(mean("random") < 0.1);
}

#[test]
fn it_trains_on_every_built_in_environment_and_game_with_keys() {
    let runs = Runs::new();
    for listed in lab().list().environments {
        let has_keys =
            !["short-corridor", "cartpole", "mountain-car", "acrobot"].contains(&listed.name);
        assert_eq!(listed.offers.contains(&"my-monte-carlo"), has_keys, "{}", listed.name);
        if !has_keys {
            continue;
        }
        let limit = if listed.players == Some(1) { ", max_steps = 20" } else { "" };
        let config = format!(
            "env = {{ kind = '{}'{limit} }}\nlearner.kind = 'my-monte-carlo'
            train.episodes = 5\neval.episodes = 2\nsweep.seeds = 1",
            listed.name
        );
        // A sweep's trial is not held against baselines, which take seconds.
        let mut options = SweepOptions::default();
        options.out = Some(runs.path(listed.name));
        options.prepare_only = true;
        let trial =
            lab().sweep(&Config::parse(&config).unwrap(), &options).unwrap().trials.remove(0);
        lab().train_trial(&trial.run, &|_| std::ops::ControlFlow::Continue(())).unwrap();
        assert!(trial.run.join("result.json").is_file(), "{}", listed.name);
    }
}

#[test]
fn it_learns_a_game_by_self_play() {
    let runs = Runs::new();
    let config = "env.kind = 'tictactoe'\nlearner = { kind = 'my-monte-carlo', alpha = 0.1 }
        exploration.epsilon = 0.2\ntrain.episodes = 30000\neval.vs = 'random'";
    let report = runs.train(&lab(), "game", config).unwrap();
    assert!(report.scores[0].1 > 0.9, "{:?}", report.scores);
}

#[test]
fn training_in_memory_learns_what_the_lab_does() {
    let runs = Runs::new();
    // Short enough that episodes are truncated in states that were never visited.
    let env = Lab::new().session("taxi:max_steps=30", None).unwrap();
    let training = Training::new(150).alpha(0.3).gamma(0.9).epsilon(0.2).init(2.0).seed(5);
    let in_memory = [
        ("q-learning", training.tabular(QLearning, &env)),
        ("sarsa", training.tabular(Sarsa, &env)),
        ("expected-sarsa", training.tabular(ExpectedSarsa, &env)),
        ("double-q", training.tabular(DoubleQ::default(), &env)),
        ("my-monte-carlo", training.tabular(MonteCarlo { first_visit: true }, &env)),
    ];
    for (kind, trained) in in_memory {
        let config = format!(
            "seed = 5\nenv = {{ kind = 'taxi', max_steps = 30 }}\nexploration.epsilon = 0.2
            learner = {{ kind = '{kind}', alpha = 0.3, gamma = 0.9, init = 2.0 }}
            train = {{ episodes = 150, log_every = 1 }}\neval.episodes = 0"
        );
        let run = runs.train(&lab(), kind, &config).unwrap().run;
        let curves = lab().curves(&run, Source::Train).unwrap();
        let returns = &curves.iter().find(|column| column.0 == "mean_return").unwrap().1;
        assert_eq!(trained.unwrap().returns, returns.to_vec(), "{kind}");
    }
}

#[test]
fn q_learning_in_memory_finds_the_values_of_the_cliff() {
    let mut env = Lab::new().session("cliff", None).unwrap();
    let Trained { policy, .. } =
        Training::new(2000).alpha(1.0).gamma(1.0).tabular(QLearning, &env).unwrap();
    // Up, right into the cliff and back to the start, and two bumps into the edge.
    assert_eq!(policy.values(env.reset(0)), Some(&[-13.0, -113.0, -14.0, -14.0][..]));
    assert_eq!(policy.values(&40), None);
    assert!(Training::new(1).alpha(2.0).tabular(QLearning, &env).is_err());
}

struct Faulty(fn(&mut QTable, &mut Episode<'_>) -> Result<()>);

impl Learner for Faulty {
    type Policy = QTable;

    fn learn_episode(&mut self, q: &mut QTable, episode: &mut Episode<'_>) -> Result<()> {
        if episode.number() < 10 { QLearning.learn_episode(q, episode) } else { self.0(q, episode) }
    }
}

fn visit_after_the_end(q: &mut QTable, episode: &mut Episode<'_>) -> Result<()> {
    QLearning.learn_episode(q, episode)?;
    q.visit(episode.state()).map(drop)
}

#[test]
fn a_key_must_be_both_declared_and_read() {
    const KEYS: &[Key] = &[Key::new("planning", "")];
    let config =
        "env.kind = 'cliff'\nlearner = { kind = 'mine', planning = 3 }\ntrain.episodes = 1";
    let train_reading = |key: Option<&'static str>| {
        let entry = LearnerEntry::tabular("mine", "", KEYS, move |settings| {
            key.map(|key| settings.count(key, 5, 0..=9)).transpose()?;
            Ok(QLearning)
        });
        Runs::new().train(&Lab::new().with_learner(entry), "run", config)
    };
    assert_eq!(train_reading(Some("planning")).unwrap().notes, [""; 0]);
    let notes = train_reading(None).unwrap().notes;
    assert!(notes[0].ends_with("`learner.planning` has no effect, since it is never read"));
    let error = train_reading(Some("plans")).unwrap_err().to_string();
    assert!(error.contains("`learner.plans` is read, but is not among the keys"), "{error}");
}

#[test]
fn advice_gives_no_command_that_lacks_the_learner() {
    let config = "env.kind = 'cliff'\nlearner.kind = 'my-monte-carlo'\ntrain.episodes = 3";
    let text = Runs::new().train(&lab(), "run", config).unwrap().to_string();
    assert!(text.contains("in the program that trained it"), "{text}");
    assert!(!text.contains("`icelab train"), "{text}");
}

#[test]
fn a_wrong_array_is_named_beside_those_that_were_saved() {
    let tensors = Tensors::default().with_array("model", &[1], vec![1.0_f64]);
    let misspelt = tensors.get::<f64>("modle").unwrap_err().to_string();
    assert!(misspelt.contains("the saved arrays are model"), "{misspelt}");
    let mistyped = tensors.get::<f32>("model").unwrap_err().to_string();
    assert!(mistyped.contains("saved as F64, and is read as F32"), "{mistyped}");
}

#[test]
fn a_learners_fault_is_named_and_its_run_is_kept() {
    type Fault = fn(&mut QTable, &mut Episode<'_>) -> Result<()>;
    let faults: [(&str, Fault, &str); 8] = [
        ("frozen-lake", visit_after_the_end, "`visit` was given a terminal state"),
        ("tictactoe", visit_after_the_end, "`visit` was given a terminal state"),
        ("cliff", |_, _| Err(Error::input("my own words")), "my own words"),
        ("cliff", |_, episode| episode.sample(&[1.0]).map(drop), "1 probabilities for 4 actions"),
        ("cliff", |_, _| Ok(()), "returned before its episode had ended"),
        ("cliff", |_, episode| episode.step(4).map(drop), "there is no action 4"),
        (
            "cliff",
            |_, episode| loop {
                episode.step(0)?;
            },
            "return from `learn_episode`",
        ),
        (
            "tictactoe",
            |_, episode| loop {
                episode.step(0)?;
            },
            "is not a legal move",
        ),
    ];
    for (env, fault, message) in faults {
        let runs = Runs::new();
        let lab = Lab::new()
            .with_learner(LearnerEntry::tabular("faulty", "", &[], move |_| Ok(Faulty(fault))));
        let config = format!("env.kind = '{env}'\nlearner.kind = 'faulty'");
        let error = runs.train(&lab, "run", &config).unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("is saved in"), "{error}");
        assert!(plain_icelab("eval --episodes 2", &runs.path("run")).is_ok());
    }
}
