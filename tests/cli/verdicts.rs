//! Verdicts and intervals that would be easy to get wrong, and what `compare` says beside them.

use std::sync::Mutex;

use icelab::rand::{RngExt, SeedableRng};
use icelab::{EvalOptions, Lab, Rng, Situation, Verdict};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, number};

const NO_SPREAD: &str = "env = { kind = 'cliff', max_steps = 500 }
learner = { kind = 'q-learning', alpha = 0.5, gamma = 1.0 }
eval.episodes = 1
sweep.seeds = 5
sweep.variants = { good = { train.episodes = 500 }, bad = { train.episodes = 1 } }";

fn each(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn says(result: &Value, words: &str) -> bool {
    result["notes"].as_array().unwrap().iter().any(|note| note.as_str().unwrap().contains(words))
}

fn options(env: &str, episodes: u64) -> EvalOptions<'static> {
    let mut options = EvalOptions::default();
    options.env = Some(env.to_owned());
    options.episodes = episodes;
    options
}

#[cfg(unix)]
#[test]
fn a_program_that_exits_at_once_ranks_last() {
    let lab = Sandbox::new();
    let quitter = "program:cmd=false,label=quitter";
    lab.ok("sweep cliff --set sweep.seeds=2 --set train.episodes=5 --out sweep");
    for others in [
        "optimal --env cliff",
        "optimal random --env ice:max_steps=2",
        "sweep optimal",
        "optimal random --env tictactoe",
        "random --vs optimal --env tictactoe",
    ] {
        let result = lab.json(&format!("compare {quitter} {others} --episodes 2"));
        let [.., above, last] = &result["ranking"].as_array().unwrap()[..] else { panic!() };
        assert_eq!(last["agent"], "quitter", "{others}");
        assert!(number(&last["group"]) > number(&above["group"]), "{others}");
        let pair = &result["pairs"][0];
        assert_eq!([&pair["verdict"], &pair["by_forfeits"]], [&json!("worse"), &json!(true)]);
    }
    let text = lab.ok(&format!("compare {quitter} optimal --env cliff --episodes 2 -o bars.svg"));
    assert!(text.contains("optimal is better than quitter, which forfeited"), "{text}");
    assert!(lab.text("bars.svg").contains("forfeited: quitter"));
    let on_road = lab.json(&format!("eval {quitter} --env road --episodes 2"));
    assert_eq!(on_road["metrics"]["survived"], 0.0);
}

#[cfg(unix)]
#[test]
fn a_rivals_forfeits_are_named_and_count_against_nobody_else() {
    let line = "compare random optimal --vs program:cmd=false --env tictactoe --episodes 2";
    let result = Sandbox::new().json(line);
    assert_eq!(each(&result["agents"], "forfeits"), json!([0, 0]));
    assert_eq!(result["pairs"][0]["verdict"], "undecided");
    assert!(says(&result, "random owes 2 wins"), "{result}");
}

#[cfg(unix)]
#[test]
fn forfeiting_only_the_bad_episodes_gains_nothing() {
    let lab = Sandbox::new();
    let table = "state,action,next,p,reward,terminal\nhome,go,end,0.8,0,true\nhome,go,toll,0.2,0,false\ntoll,pay,end,1,-100,true\n";
    lab.write("toll.csv", table);
    lab.write("once.sh", "read line; echo '{\"move\": \"go\"}'");
    let agents = r#"program:cmd=["sh","once.sh"],ms=60000 optimal program:cmd=false"#;
    let result = lab.json(&format!("compare {agents} --env table:file=toll.csv --episodes 30"));
    assert!(number(&result["pairs"][0]["difference"]) > 0.0, "{result}");
    assert_eq!(each(&result["pairs"], "verdict"), json!(["worse", "better", "better"]));
    assert_eq!(each(&result["ranking"], "index"), json!([1, 0, 2]));
}

#[test]
fn five_seeds_without_spread_decide_and_their_counts_agree() {
    let lab = Sandbox::new();
    lab.write("cliff.toml", NO_SPREAD);
    lab.ok("sweep cliff.toml --out sweep");
    let result = lab.json("compare sweep --episodes 4");
    assert_eq!(result["agents"][0]["seeds"]["returns"], json!(vec![-13.0; 5]));
    assert_eq!(result["pairs"][0]["verdict"], "better");
    assert!((number(&result["pairs"][0]["p_value"]) - 2.0 / 252.0).abs() < 1e-9);
    assert_eq!(each(&result["agents"], "episodes"), json!([20, 20]));
    assert!(number(&result["agents"][1]["truncated"]) <= 20.0);
    let beside = lab.json("compare optimal sweep --episodes 40");
    assert_eq!(each(&beside["ranking"], "group"), json!([1, 1, 2]));
}

#[test]
fn intervals_over_seeds_are_possible_and_policies_that_loop_are_named() {
    let lab = Sandbox::new();
    lab.ok(
        "sweep cliff --set learner.kind=sarsa --set sweep.seeds=8 --set eval.episodes=1 --out s",
    );
    let result = lab.json("compare s --episodes 2");
    let setting = &result["agents"][0];
    for interval in [&setting["ci95"], &setting["seeds"]["iqm_ci95"]] {
        assert!(number(&interval[0]) >= -1000.0 && number(&interval[1]) <= -13.0, "{setting}");
    }
    let returns = setting["seeds"]["returns"].as_array().unwrap();
    let looping = returns.iter().filter(|&total| total == -1000.0).count();
    assert!(looping > 0 && says(&result, &format!("{looping} of 8 for base")), "{result}");
}

#[test]
fn flags_that_cannot_apply_are_named_or_refused() {
    let lab = Sandbox::new();
    lab.ok(
        "sweep cliff --set sweep.seeds=2 --set train.episodes=5 --set train.keep=curves --out s",
    );
    lab.fails("compare s --env cliff:max_steps=7", 2, &["kept no policy", "max_steps=7", "--env"]);
    lab.fails("compare s --episodes 0", 2, &["0 episodes"]);
    assert!(says(&lab.json("compare s --env cliff --seed 4"), "--episodes, --seed"));
    assert!(!lab.ok("compare s --seed 4").contains("seed 4"));
    let games = lab.json("compare random greedy --env tictactoe --episodes 3 --format csv");
    assert!(says(&games, "played 4 games") && says(&games, "--format"), "{games}");
}

#[test]
fn episodes_beyond_one_chunk_are_new_and_in_order() {
    let folder = Sandbox::new();
    folder.write(
        "coin.csv",
        "state,action,next,p,reward,terminal\na,go,b,0.5,0.1,true\na,go,c,0.5,0.7,true\n",
    );
    let env = format!("table:file='{}'", folder.path("coin.csv").display());
    let mut options = options(&env, 131_072 + 64);
    let [one, three] = [1, 3].map(|threads| {
        options.threads = Some(threads);
        Lab::new().evaluate("random", &options).unwrap()
    });
    assert_eq!((&one.returns, one.ci95), (&three.returns, three.ci95));
    assert_eq!(Some(one.mean_return), one.returns.mean());
    let returns = one.returns.to_vec();
    assert_ne!(returns[..64], returns[131_072..]);
}

#[test]
fn a_comparison_that_cannot_fit_in_memory_is_refused_at_once() {
    let refusal = Lab::new().compare(&["random"; 3000], &options("cliff", 100_000_000), None);
    assert_eq!(refusal.unwrap_err().kind(), icelab::ErrorKind::TooLarge);
}

#[test]
fn the_ratings_of_two_players_agree_with_their_verdict() {
    // Its many draws make a rating's usual interval far too wide.
    let line = "compare heuristic mcts:sims=20 --env tictactoe --episodes 40";
    let result = Sandbox::new().json(line);
    assert_eq!(result["pairs"][0]["verdict"], "better");
    let [winner, loser] = [0, 1].map(|agent| &result["agents"][agent]["elo_ci95"]);
    assert!(number(&winner[0]) > 0.0 && number(&loser[1]) < 0.0, "{winner} {loser}");
}

#[test]
fn a_chart_says_which_settings_have_too_few_seeds_for_an_interval() {
    let lab = Sandbox::new();
    let sweep = "sweep cliff --set env.max_steps=50 --set eval.episodes=0 --set sweep.seeds=3";
    lab.ok(&format!("{sweep} --set train.episodes=70 --out s"));
    assert!(lab.json("compare s optimal --episodes 2 -o s.svg")["agents"][0]["ci95"].is_null());
    assert_eq!(lab.text("s.svg").matches("too few seeds").count(), 1);
}

#[test]
fn three_agents_are_corrected_for_their_three_pairs() {
    // Six episodes that all differ alike have a p-value of 1 in 32.
    let lab = Lab::new();
    let verdict =
        |agents: &[&str]| lab.compare(agents, &options("cliff", 6), None).unwrap().pairs[0].verdict;
    assert_eq!(verdict(&["optimal", "heuristic"]), Verdict::Better);
    assert_eq!(verdict(&["optimal", "heuristic", "optimal"]), Verdict::Undecided);
}

#[test]
fn equal_random_players_in_a_maze_are_seldom_told_apart() {
    const ROUNDS: u64 = 400;
    let rng = Mutex::new(Rng::seed_from_u64(0));
    let lab = Lab::new().with_agent("dice", move |situation: &Situation| {
        Ok(situation.actions[rng.lock().unwrap().random_range(0..situation.actions.len())])
    });
    let mut options = options("ice:map=pond,max_steps=12", 40);
    options.threads = Some(1);
    let mut verdicts = 0;
    for seed in 0..ROUNDS {
        options.seed = seed;
        let comparison = lab.compare(&["dice", "random"], &options, None).unwrap();
        verdicts += u64::from(comparison.pairs[0].verdict != Verdict::Undecided);
    }
    assert!(verdicts <= ROUNDS / 20, "{verdicts}");
}

#[test]
fn an_environments_notes_are_passed_on() {
    let lab = Sandbox::new();
    for command in ["eval random", "compare random greedy", "compare random greedy --vs random"] {
        let line = format!("{command} --env tictactoe:openings=100 --episodes 2 --json");
        let output = lab.run(&line);
        assert!(says(&serde_json::from_slice(&output.stdout).unwrap(), "openings"), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("openings"), "{line}");
    }
}

#[test]
fn one_table_marks_a_class() {
    let lab = Sandbox::new();
    lab.ok("train cliff --out ann --seed 1");
    lab.ok("train cliff --out bob --seed 2 --set learner.kind=sarsa --set train.episodes=30");
    lab.ok("train cliff --out dan --seed 3 --set env.max_steps=99 --set train.episodes=30");
    for file in std::fs::read_dir(lab.path("ann")).unwrap().map(Result::unwrap) {
        if let Ok(content) = std::fs::read(file.path()) {
            lab.write(&format!("cat/{}", file.file_name().display()), content);
        }
    }
    lab.write("eve/config.toml", "broken");
    let line = "compare ann bob cat:label=Cat dan eve optimal --keep-going --episodes 2";
    let csv = lab.run(&format!("{line} --format csv")).stdout;
    let mut reader = csv::Reader::from_reader(&csv[..]);
    let heading = reader.headers().unwrap().clone();
    let rows: Vec<csv::StringRecord> = reader.records().map(Result::unwrap).collect();
    let cell = |agent: &str, column: &str| {
        let row = rows.iter().find(|row| &row[1] == agent).unwrap();
        &row[heading.iter().position(|name| name == column).unwrap()]
    };
    assert!(
        heading.iter().collect::<Vec<_>>().join(",").contains("forfeits,success,error,learner")
    );
    assert_eq!([cell("bob", "learner"), cell("bob", "trained_episodes")], ["sarsa", "30"]);
    assert_eq!([cell("ann", "exact_value"), cell("bob", "marks")], ["-13", ""]);
    assert!(cell("Cat", "marks").contains("copy") && cell("dan", "marks").contains("max_steps=99"));
    assert!(!cell("eve", "error").is_empty() && cell("optimal", "learner").is_empty());
    let text = String::from_utf8(lab.run(line).stdout).unwrap();
    assert!(text.contains("ann: copy") && text.contains("dan: other setting"), "{text}");
    let result: Value = serde_json::from_slice(&lab.run(&format!("{line} --json")).stdout).unwrap();
    assert_eq!(each(&result["runs"], "copy_of"), json!(["cat", null, "ann", null, null]));
}
