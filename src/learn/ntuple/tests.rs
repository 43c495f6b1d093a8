use proptest::prelude::*;

use super::features::Features;
use super::staging::Staging;
use super::*;
use crate::env::twenty48::Twenty48;
use crate::learn::schedule::Horizon;
use crate::testing::{seeded, settings};

fn network(list: &str) -> Result<Network> {
    let mut settings = settings(list);
    let hyperparameters = Hyperparameters::read(&mut settings, 0, Horizon::NONE)?;
    Network::read(
        &Board::of(&Twenty48::default()),
        &mut settings,
        &hyperparameters,
        list.contains("coherence"),
    )
}

fn selected(network: &Network, cells: &[u8]) -> Vec<u32> {
    let (mut board, mut selected) = ([0; 16], vec![0; network.padded_len()]);
    board[..cells.len()].copy_from_slice(cells);
    let stage = network.downgrade_and_stage(&mut board);
    network.locate(&board, stage, &mut selected);
    selected
}

fn value(network: &Network, cells: &[u8]) -> f64 {
    network.value(&selected(network, cells))
}

/// As docs/formats.md tells it.
fn documented_places(mut cells: [u8; 16], tuples: &[&[usize]], table: u64) -> Vec<usize> {
    const K: u64 = 0x9e3779b97f4a7c15;
    let mut largest = cells;
    for _ in 0..4 {
        cells = std::array::from_fn(|cell| cells[(3 - cell % 4) * 4 + cell / 4]);
        largest = largest.max(cells).max(std::array::from_fn(|cell| cells[cell ^ 3]));
    }
    let place = |(tuple, number): (&&[usize], u64)| {
        let digit = |cell| format!("{:x}", if tuple.contains(&cell) { largest[cell] } else { 0 });
        let x = u64::from_str_radix(&(0..16).map(digit).collect::<String>(), 16).unwrap();
        let y = (x ^ number.wrapping_mul(K)).wrapping_mul(K);
        (((y ^ (y >> 32)).wrapping_mul(K) >> 32) * table / (1 << 32)) as usize
    };
    tuples.iter().zip(1..).map(place).collect()
}

#[test]
fn every_filling_of_a_tuple_has_a_weight_of_its_own_and_its_number_in_a_file() {
    let ranges = [2, 7, 16, 21];
    let features = Features::new(&vec![vec![3, 0], vec![1, 2, 3, 0]], &ranges, &[vec![0, 1, 2, 3]]);
    let mut places = Vec::new();
    features.each_weight(1, |_, place| places.push(place as u32));
    for (a, b, c, d) in ndarray::indices((2, 7, 16, 21)) {
        let mut selected = [0; 8];
        features.locate(&[a, b, c, d].map(|value| value as u8), 0, &mut selected);
        let numbers = [d + 21 * a, 42 + b + 7 * (c + 16 * (d + 21 * a))];
        assert_eq!(selected[..2], numbers.map(|number| places[number]));
    }
    assert!(places.iter().all(|&place| place < features.spare));
    assert_eq!(places.iter().collect::<std::collections::HashSet<_>>().len(), 42 + 2 * 7 * 16 * 21);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[cfg(target_arch = "x86_64")]
    #[test]
    fn vector_and_portable_code_select_the_same_weights(
        cells in prop::collection::vec((prop_oneof![6 => 1usize..18, 1 => 250usize..=256], any::<usize>()), 1..=48),
        picks in prop::collection::vec(prop::collection::vec(any::<usize>(), 1..=8), 1..20),
        offset in 0u32..1 << 30,
    ) {
        let (ranges, mut cells): (Vec<usize>, Vec<u8>) = cells.iter().map(|&(range, value)| (range, (value % range) as u8)).unzip();
        let tuples = picks.iter().map(|tuple| tuple.iter().map(|pick| pick % ranges.len()).collect::<Vec<_>>());
        let tuples: crate::env::capability::Tuples = tuples.filter(|tuple| features::weight_count(&vec![tuple.clone()], &ranges) < 1e8).chain([vec![0]]).collect();
        let features = Features::new(&tuples, &ranges, &[(0..ranges.len()).collect()]);
        cells.resize(features.cell_room(), 0);
        let [mut portable, mut vector] = [0, 1].map(|fill| vec![fill; features.list.len().next_multiple_of(features::LANES)]);
        features.locate(&cells, offset, &mut portable);
        if is_x86_feature_detected!("avx2") {
            raw::Locator::new(&features).unwrap().locate(&cells, offset, &mut vector);
            prop_assert_eq!(vector, portable);
        }
    }

    #[test]
    fn the_lens_closes_gaps_and_stages_by_the_sum_of_distinct_tiles(
        cells in prop::collection::vec(prop_oneof![0u8..6, 0u8..16], 32),
        lowest in 6u8..16,
    ) {
        let list = format!("downgrade={lowest},stages=[1024,16384,24576]");
        let staging = Staging::read(&mut settings(&list), &[16; 32]).unwrap().unwrap();
        let distinct: std::collections::BTreeSet<u8> = cells.iter().copied().filter(|&rank| rank > 0).collect();
        let sum: u32 = distinct.iter().map(|rank| 1 << rank).sum();
        let stage = [1024, 16384, 24576].iter().filter(|&&from| sum >= from).count();
        let closed = |&rank: &u8| if rank < lowest { rank } else { lowest + distinct.range(lowest..rank).count() as u8 };
        let expected = (stage, cells.iter().map(closed).collect::<Vec<_>>());
        for apply in [Staging::apply, Staging::apply_portably] {
            let mut cells = cells.clone();
            prop_assert_eq!(&(apply(&staging, &mut cells), cells), &expected);
        }
    }

    #[test]
    fn hashed_weights_lie_where_the_format_says(cells in prop::array::uniform16(prop_oneof![0u8..3, 0u8..16])) {
        let network = network("tuples=[[0]],hashed_tuples=[[0,5,6],[15,1]],hashed_weights=1009").unwrap();
        let mut expected = vec![0.0; 1009];
        for place in documented_places(cells, &[&[0, 5, 6], &[15, 1]], 1009) {
            expected[place] += 1.0;
        }
        network.adjust(&selected(&network, &cells), 10.0, 1.0);
        prop_assert_eq!(network.save().get::<f32>("hashed").unwrap(), expected);
    }

    #[test]
    fn any_bytes_are_a_weight_file_or_an_error(tail in prop::collection::vec(prop_oneof![0u8..5, any::<u8>()], 0..120), cut in 0usize..30) {
        let head = [0, 1, 0, 0, 0, 4, 5, 0, 0, 0, 1, 0, 0, 0, 4, 0, 16, 0, 0, 0, 0, 0, 0, 0];
        if let Ok(network) = tdl::read(&[&head[..cut.min(head.len())], &tail].concat()) {
            prop_assert!(network.init.is_finite() && !network.tuples.is_empty());
        }
    }
}

#[test]
fn a_step_is_shared_and_a_weight_that_is_hit_again_gets_another_share() {
    let network = network("tuples=[[0]]").unwrap();
    // Each corner is selected by two of the eight symmetries.
    network.adjust(&selected(&network, &[5]), 16.0, 0.5);
    assert_eq!(network.save().get::<f32>("weights").unwrap(), [6.0, 2.0]);
    assert_eq!([value(&network, &[5]), value(&network, &[])], [40.0, 48.0]);
}

#[test]
fn mirrored_boards_share_their_value_and_init_is_a_whole_boards() {
    let network = network("tuples=5x4,init=80").unwrap();
    let board: [u8; 16] = std::array::from_fn(|cell| cell as u8);
    assert_eq!(value(&network, &board), 80.0);
    network.adjust(&selected(&network, &board), 40.0, 1.0);
    let turned: [u8; 16] = std::array::from_fn(|cell| board[(3 - cell % 4) * 4 + cell / 4]);
    assert_eq!(value(&network, &turned), 120.0);
    let saved = network.save().get::<u32>("indices").unwrap();
    assert_eq!(saved.len(), 40, "untouched weights are not saved");
}

#[test]
fn coherence_follows_the_worked_example() {
    let network = network("tuples=5x4,coherence=true").unwrap();
    let board = selected(&network, &std::array::from_fn::<_, 16, _>(|cell| cell as u8));
    // The errors before each step agree by 1, 120 / 120, 80 / 160 and 0 / 240.
    for (error, expected) in [(120.0, 120.0), (-40.0, 80.0), (-80.0, 40.0), (400.0, 40.0)] {
        network.adjust_by_coherence(&board, error, 1.0);
        assert_eq!(network.value(&board), expected);
    }
}

#[test]
fn a_later_stage_starts_from_the_one_before_and_then_goes_its_own_way() {
    for (promote, inherited) in [(true, 32.0), (false, 0.0)] {
        let network = network(&format!("tuples=[[0]],stages=[64,128],promote={promote}")).unwrap();
        let [early, middle, late] = [[0, 5], [0, 6], [0, 7]];
        network.adjust(&selected(&network, &early), 4.0, 1.0);
        assert_eq!(
            [early, middle, late].map(|b| value(&network, &b)),
            [32.0, inherited, inherited]
        );
        network.adjust(&selected(&network, &late), 1.0, 1.0);
        assert_eq!(
            [early, middle, late].map(|b| value(&network, &b)),
            [32.0, inherited, inherited + 8.0]
        );
    }
}

#[test]
fn bad_networks_are_refused_before_any_memory_is_taken() {
    for (list, message) in [
        ("tuples=[[0,16]]", "cell 16"),
        ("tuples=[[3,3]]", "twice"),
        ("tuples=[[]]", "empty"),
        ("tuples=5x4+8x7", "did you mean `8x6`"),
        ("tuples=[[0,1,2,3,4,5,6,7,8]]", "16 GB"),
        ("tuples=8x6,max_memory_mb=100", "needs 512 MB"),
        ("tuples=8x6,stages=[16384],coherence=true,max_memory_mb=2048", "needs 3072 MB"),
        ("stages=[8,4]", "must rise"),
        ("stages=[65536]", "no afterstate reaches"),
        ("downgrade=16", "no cell holds"),
        ("tuples=corner", "give long tuples as `learner.hashed_tuples`"),
        ("hashed_tuples=[[0,16]]", "cell 16"),
        ("hashed_weights=100", "no tuples to serve"),
        ("tuples=5x4,hashed_tuples=corner,max_memory_mb=50", "fewer hashed weights"),
    ] {
        let error = network(list).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_move_into_the_next_stage_is_valued_in_the_stage_of_its_rivals() {
    let (rules, network) =
        (Twenty48::default(), network("tuples=[[5]],stages=[4],promote=false").unwrap());
    network.adjust(&selected(&network, &[]), 10.0, 1.0);
    // Two 2s side by side in the top row.
    let board = crate::env::capability::Graded::decode(&rules, 0x11);
    let mut lookahead = Lookahead::new(4, &network);
    let values = lookahead.rate_frozen(&rules, &board, &network, Valuation::UNDISCOUNTED);
    assert_eq!(values, [ILLEGAL, 4.0 + 80.0, 80.0, 4.0 + 80.0]);
}

#[test]
fn normalized_coherence_follows_the_worked_example() {
    let network = network("tuples=5x4,coherence=true").unwrap();
    let board = selected(&network, &std::array::from_fn::<_, 16, _>(|cell| cell as u8));
    // The coherence g is 1, 1 and 72 / 168, and the value moves by g / (g + 0.2) of the error.
    for (error, expected) in [(120.0, 100.0), (-48.0, 60.0), (44.0, 90.0)] {
        network.adjust_by_normalized_coherence(&board, error, 1.0, &mut Vec::new());
        assert!((network.value(&board) - expected).abs() < 1e-4, "{}", network.value(&board));
    }
}

#[test]
fn a_backward_pass_that_is_spread_over_later_moves_gives_the_same_lambda_returns() {
    // Each of these boards selects five weights of its own, eight times. The alphas make up for that.
    for (normalize, alpha) in [(false, 1.0 / 8.0), (true, 1.2 / 8.0)] {
        let network = network("tuples=5x4,coherence=true").unwrap();
        let list = format!("lambda=1,window=4,coherence=true,normalize={normalize}");
        let phase = Phases::read(&mut settings(&list), Horizon::NONE).unwrap().at(<_>::default());
        let mut window = Window::default();
        for rank in 0..10 {
            window.advance(&network, &phase, alpha).unwrap();
            window.begin_visit(&selected(&network, &[rank; 16]));
            window.visits.push(Visit {
                move_reward: 0.0,
                value: 0.0,
                was_greedy: true,
                chance_reward: 1.0,
                discount: 1.0,
                best_next: 0.0,
            });
        }
        window.finish(&network, &phase, alpha).unwrap();
        for (rank, expected) in (0..).zip([4.0, 3.0, 2.0, 1.0, 4.0, 3.0, 2.0, 1.0, 2.0, 1.0]) {
            assert!((value(&network, &[rank; 16]) - expected).abs() < 1e-4, "{normalize} {rank}");
        }
    }
}

#[test]
fn stages_share_the_hashed_weights() {
    let network = network("tuples=[[5]],stages=[64],hashed_tuples=[[15],[14]]").unwrap();
    let (early, late) = ([5], [6]);
    // Eight hits on one direct weight count 64 times, and each hashed weight once.
    network.adjust(&selected(&network, &early), 10.0, 1.0);
    assert_eq!([early, late].map(|board| value(&network, &board)), [66.0, 66.0]);
    network.adjust(&selected(&network, &late), 10.0, 1.0);
    assert_eq!([early, late].map(|board| value(&network, &board)), [68.0, 132.0]);
}

#[test]
fn leaves_in_a_batch_get_the_values_that_they_get_alone() {
    use rand::{RngExt, SeedableRng};

    let list = "tuples=5x4,stages=[256],downgrade=6,hashed_tuples=corner,hashed_weights=5000";
    let (rules, network) = (Twenty48::default(), network(list).unwrap());
    let mut rng = crate::Rng::seed_from_u64(1);
    let mut states = Vec::new();
    // More afterstates than the cache holds.
    for _ in 0..6000 {
        let code = rng.random::<u64>() & rng.random::<u64>() & 0xb777_3333_3333_1111;
        states.push(crate::env::capability::Graded::decode(&rules, code));
        let cells: [u8; 16] = std::array::from_fn(|cell| (code >> (4 * cell)) as u8 & 15);
        network.adjust(&selected(&network, &cells), rng.random(), 1.0);
    }
    let (mut leaves, mut alone) = (Leaves::new(&network), Lookahead::new(4, &network));
    for batch in states.windows(7).step_by(3) {
        let mut values = [ILLEGAL; 7 * 4];
        leaves.rate(&rules, batch, &network, Valuation::UNDISCOUNTED, &mut values);
        for (state, values) in batch.iter().zip(values.chunks(4)) {
            assert_eq!(values, alone.rate_frozen(&rules, state, &network, Valuation::UNDISCOUNTED));
        }
    }
}
