use proptest::prelude::*;

use super::*;
use crate::env::capability::Tuples;
use crate::env::twenty48::Twenty48;
use crate::learn::initial::Initial;
use crate::testing::{seeded, settings};

fn network(tuples: &Tuples, ranges: &[usize], symmetries: &[Vec<usize>], init: &str) -> Network {
    let initial = Initial::read(&mut settings(&format!("init={init}")), 0).unwrap();
    Network::new(Features::new(tuples, ranges, symmetries), initial).unwrap()
}

fn selected(network: &Network, cells: &[u8]) -> Vec<u32> {
    let (mut buffer, mut selected) =
        (network.features.cell_buffer(), vec![0; network.features.padded_len()]);
    buffer[..cells.len()].copy_from_slice(cells);
    network.locate(&buffer, &mut selected);
    selected
}

proptest! {
    #![proptest_config(seeded(200))]

    /// The network takes the vector path where the processor has it.
    #[test]
    fn vector_and_portable_code_select_the_same_weights(
        cells in prop::collection::vec((prop_oneof![4 => 1usize..8, 1 => 120usize..135], any::<u8>()), 1..20),
        picks in prop::collection::vec(prop::collection::vec(any::<usize>(), 1..10), 1..20),
    ) {
        let (ranges, cells): (Vec<usize>, Vec<u8>) = cells.iter().map(|&(range, value)| (range, value % range as u8)).unzip();
        let size = |tuple: &Vec<usize>| tuple.iter().map(|&cell| ranges[cell] as f64).product::<f64>();
        let tuples = picks.iter().map(|tuple| tuple.iter().map(|pick| pick % ranges.len()).collect());
        let tuples: Tuples = tuples.filter(|tuple| size(tuple) < 1e7).chain([vec![0]]).collect();
        let network = network(&tuples, &ranges, &[(0..ranges.len()).collect()], "0");

        let (mut expected, mut base) = (Vec::new(), 0.0);
        for tuple in &tuples {
            let digits = (0..tuple.len()).map(|place| f64::from(cells[tuple[place]]) * size(&tuple[..place].to_vec()));
            expected.push((base + digits.sum::<f64>()) as u32);
            base += size(tuple);
        }
        expected.resize(network.features.padded_len(), base as u32);
        let mut portable = vec![0; expected.len()];
        network.features.locate(&cells, &mut portable);
        prop_assert_eq!(&portable, &expected);
        prop_assert_eq!(&selected(&network, &cells), &expected);
    }
}

#[test]
fn a_step_is_shared_and_a_weight_that_is_hit_twice_gets_two_shares() {
    let mut network = network(&vec![vec![0]], &[3, 3], &[vec![0, 1], vec![1, 0]], "0");
    let (apart, alike) = (selected(&network, &[0, 1]), selected(&network, &[2, 2]));
    network.adjust(&apart, 6.0);
    network.adjust(&alike, 6.0);
    assert_eq!([network.value(&apart), network.value(&alike)], [6.0, 12.0]);
    assert_eq!(network.save().get::<f32>("weights").unwrap(), [3.0, 3.0, 6.0]);
}

#[test]
fn mirrored_boards_share_their_value_and_init_is_a_whole_boards() {
    let rules = Twenty48::default();
    let tuples = rules.named_tuples().into_iter().find(|set| set.0 == "5x4").unwrap().1;
    let mut network = network(&tuples, &rules.cell_ranges(), &rules.symmetries(), "80");
    let board: [u8; 16] = std::array::from_fn(|cell| cell as u8);
    assert_eq!(network.value(&selected(&network, &board)), 80.0);
    network.adjust(&selected(&network, &board), 40.0);
    let turned: [u8; 16] = std::array::from_fn(|cell| board[(3 - cell % 4) * 4 + cell / 4]);
    assert_eq!(network.value(&selected(&network, &turned)), 120.0);
    assert_eq!(
        network.save().get::<u32>("indices").unwrap().len(),
        40,
        "untouched weights are not saved"
    );
}

#[test]
fn bad_tuples_are_refused_before_any_memory_is_taken() {
    for (list, message) in [
        ("tuples=[[0,16]]", "cell 16"),
        ("tuples=[[3,3]]", "twice"),
        ("tuples=[[]]", "empty"),
        ("tuples=4x7", "did you mean `4x6`"),
        ("tuples=[[0,1,2,3,4,5,6,7,8]]", "16 GB"),
        ("tuples=8x6,max_memory_mb=100", "needs 512 MB"),
    ] {
        let mut settings = settings(list);
        let basics = Basics::read(&mut settings, 0).unwrap();
        let error =
            Features::read(&Twenty48::default(), &mut settings, &basics).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}
