//! The grid, the book's problems and the courses' formats.

use crate::sandbox::{Sandbox, number};

#[test]
fn a_grid_is_learned_and_its_policy_plays_under_other_rewards() {
    let lab = Sandbox::new();
    lab.write("room.csv", "\u{feff}.;.;.;1\r\n.;#;.;-0,5\r\nS;.;.;.\r\n");
    lab.ok("train grid --set env.map=room.csv --set env.discount=0.9 --set train.steps=20000 --out run");
    let config = lab.text("run/config.toml");
    assert!(config.contains(". # . -0.5") && !config.contains("discount"), "{config}");
    let judged = lab.json("eval run --episodes 1 --env grid:map=room.csv,step_reward=-1");
    assert_eq!(number(&judged["mean_return"]), -4.0);
    lab.fails("eval run --env grid:map=room.csv,moves=king", 2, &["moves"]);
}

#[test]
fn heuristics_find_their_way() {
    let lab = Sandbox::new();
    for (map, steps) in
        [("windy", 15.0), ("windy,moves=king", 7.0), ("dyna", 14.0), ("blocking", 16.0)]
    {
        let judged = lab.json(&format!("eval heuristic --episodes 1 --env grid:map={map}"));
        assert_eq!(number(&judged["mean_steps"]), steps, "{map}");
    }
    let judged = lab.json("eval heuristic --episodes 20000 --env blackjack:start=soft-13-vs-2");
    assert!((number(&judged["mean_return"]) + 0.277204).abs() < 0.03, "{judged}");
}

#[test]
fn a_run_on_a_courses_file_needs_the_file_no_more() {
    let lab = Sandbox::new();
    let mdp = "discount: 0.5\nvalues: cost\nstates: far near home\nactions: walk\nstart: far
        T: walk\n0 1 0\n0 0 1\n0 0 1\nR: * : far : * 2\nR: * : near : * 1";
    lab.write("trip.MDP", mdp);
    lab.ok("train table --set env.file=trip.MDP --set train.episodes=50 --out run");
    lab.write("trip.MDP", format!("observations: 2\n{mdp}"));
    assert!(lab.text("run/config.toml").contains("gamma = 0.5"));
    assert_eq!(number(&lab.json("eval run --episodes 1")["mean_return"]), -3.0);
    lab.fails("solve table:file=trip.MDP", 2, &["trip.MDP:1", "POMDP"]);
}

#[test]
fn changed_rewards_are_recorded_only_when_given_and_fit_any_policy() {
    let lab = Sandbox::new();
    lab.ok("train ice --set train.episodes=500 --out run");
    assert!(!lab.text("run/config.toml").contains("_reward"));
    let judged = lab.json("eval run --episodes 1 --env ice:exit_reward=5");
    assert_eq!(number(&judged["mean_return"]), 5.0);
}

#[test]
fn a_map_of_zeros_gets_a_note() {
    let lab = Sandbox::new();
    lab.write("zeros.txt", "0 0 1\nS 0 0\n");
    assert!(lab.json("solve grid:map=zeros.txt")["notes"].to_string().contains("if 0 is floor"));
}

#[test]
fn the_control_heuristics_pass_gymnasiums_thresholds() {
    let lab = Sandbox::new();
    for (env, threshold) in [("cartpole", 475.0), ("mountain-car", -110.0), ("acrobot", -100.0)] {
        let judged = lab.json(&format!("eval heuristic --episodes 30 --env {env}"));
        assert!(number(&judged["mean_return"]) > threshold, "{judged}");
        assert_eq!(number(&judged["metrics"]["success"]), 1.0, "{judged}");
    }
    let longer = lab.json("eval heuristic --episodes 1 --env cartpole:max_steps=3000");
    assert_eq!(number(&longer["mean_return"]), 3000.0);
}

#[test]
fn real_states_are_sent_unrounded_and_fit_no_table() {
    let lab = Sandbox::new();
    let reply = lab.fed("engine mountain-car", r#"{"cmd": "set", "position": "-0.25,0.015"}"#);
    assert!(reply.contains(r#""observation":[-0.25,0.015]"#), "{reply}");
    lab.fails("solve acrobot", 2, &["real numbers", "dqn", "ppo", "reinforce"]);
    for kind in ["sarsa", "td-prediction", "gradient-bandit"] {
        lab.write("table.toml", format!("env.kind = 'cartpole'\nlearner.kind = '{kind}'"));
        lab.fails("train table.toml", 2, &["cannot train on `cartpole`", "ppo"]);
    }
}
