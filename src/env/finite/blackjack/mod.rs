//! Blackjack (Sutton and Barto, example 5.1), as Gymnasium's Blackjack-v1.
//!
//! The deck is endless, so the dealer's hidden card can be drawn when it is turned. What the player
//! sees is then the whole state.

mod hand;

use ndarray::Array2;

use super::scenery::CURRENT;
use super::{Finite, Scenery, Transition, scenes};
use crate::base::canvas::{Canvas, Style};
use crate::base::error::Result;
use crate::base::names;
use crate::base::settings::{Key, Settings};
use crate::env::observed::Space;
use crate::env::rules::Action;
use crate::env::state_grid::{Coordinate, Ground, Square, StateGrid};
use hand::{ACE, CARDS, ENDINGS, Hand, chance_of, endings_from};

pub(crate) const KEYS: &[Key] = &[
    Key::new("sab", "Sutton and Barto's rule that a natural beats all but a natural; default true"),
    Key::new("natural", "without `sab`, whether a natural that wins pays 1.5; default false"),
    Key::new("start", "the first state, such as \"soft 13 vs 2\"; default: as the cards fall"),
];

const ACTIONS: [&str; 2] = ["stick", "hit"];
const STICK: Action = 0;
const HIT: Action = 1;
/// The states before the dealer plays.
const DEALS: usize = Hand::COUNT * 10;

#[derive(Clone, Copy)]
struct Round {
    player: Hand,
    showing: usize,
    /// Once the player has stuck, which of [`ENDINGS`] the dealer has.
    ending: Option<usize>,
}

impl Round {
    fn new(player: Hand, showing: usize) -> Self {
        Self { player, showing, ending: None }
    }

    fn of(state: usize) -> Self {
        Self {
            player: Hand::numbered(state % DEALS / 10),
            showing: state % 10 + ACE,
            ending: (state / DEALS).checked_sub(1),
        }
    }

    fn state(self) -> usize {
        DEALS * self.ending.map_or(0, |ending| ending + 1)
            + 10 * self.player.number()
            + self.showing
            - ACE
    }

    fn is_over(self) -> bool {
        self.ending.is_some() || self.player.is_bust()
    }

    fn dealers_result(self) -> Option<String> {
        Some(match ENDINGS[self.ending?] {
            Hand::Natural => "natural".to_owned(),
            hand if hand.is_bust() => "bust".to_owned(),
            hand => hand.sum().to_string(),
        })
    }
}

fn card_name(card: usize) -> String {
    if card == ACE { "A".to_owned() } else { card.to_string() }
}

/// What a natural is worth to the player.
#[derive(Clone, Copy, PartialEq)]
enum Naturals {
    BeatTwentyOne,
    PayMore,
    AreTwentyOne,
}

struct Casino {
    naturals: Naturals,
}

pub(crate) fn from_settings(settings: &mut Settings) -> Result<Finite> {
    let is_sab = settings.flag("sab", true)?;
    let pays_more = settings.flag("natural", false)?;
    if is_sab && pays_more {
        let place = settings.place("natural");
        settings.note(format!(
            "{place}: `natural` has no effect unless `sab` is false, as in Gymnasium"
        ));
    }
    let naturals = match (is_sab, pays_more) {
        (true, _) => Naturals::BeatTwentyOne,
        (false, true) => Naturals::PayMore,
        (false, false) => Naturals::AreTwentyOne,
    };
    let casino = Casino { naturals };
    let starts = match settings.text("start")? {
        Some(name) => vec![(1.0, casino.read_start(&name, settings)?)],
        None => casino.deals(),
    };
    let endings: Vec<_> = CARDS.map(endings_from).collect();
    Ok(Finite::new(casino, starts, |casino, state, action| {
        let round = Round::of(state);
        match action {
            _ if round.is_over() => Vec::new(),
            STICK => casino.stick(round, &endings[round.showing - ACE]),
            _ => CARDS.map(|card| hit(round, card)).collect(),
        }
    }))
}

fn hit(round: Round, card: usize) -> Transition {
    let next = Round { player: round.player.with(card), ..round };
    let reward = if next.is_over() { -1.0 } else { 0.0 };
    Transition::new(chance_of(card), next.state(), reward, next.is_over())
}

impl Casino {
    fn is_playable(&self, round: Round) -> bool {
        !round.is_over()
            && (round.player != Hand::Natural || self.naturals != Naturals::AreTwentyOne)
    }

    fn read_start(&self, name: &str, settings: &mut Settings) -> Result<usize> {
        let mut playable = (0..DEALS).filter(|&state| self.is_playable(Round::of(state)));
        let Some(state) = playable.find(|&state| names::same(&self.state_name(state), name)) else {
            return Err(settings.error("start", format!("cannot be `{name}`")).fix(
                "give the player's hand and the dealer's card, as in hard-16-vs-10, or with a usable ace soft-13-vs-A",
            ));
        };
        settings.record("start", self.state_name(state));
        Ok(state)
    }

    /// The first states, and their probabilities.
    fn deals(&self) -> Vec<(f64, usize)> {
        let mut chances = [0.0; Hand::COUNT];
        for first in CARDS {
            for second in CARDS {
                let hand = match Hand::dealt(first, second) {
                    Hand::Natural if self.naturals == Naturals::AreTwentyOne => Hand::Soft(21),
                    hand => hand,
                };
                chances[hand.number()] += chance_of(first) * chance_of(second);
            }
        }
        let chance = |round: Round| chances[round.player.number()] * chance_of(round.showing);
        (0..DEALS).map(|state| (chance(Round::of(state)), state)).collect()
    }

    fn stick(&self, round: Round, chances: &[f64]) -> Vec<Transition> {
        let way = |(ending, &chance)| {
            let next = Round { ending: Some(ending), ..round };
            Transition::new(chance, next.state(), self.payoff(round.player, ENDINGS[ending]), true)
        };
        chances.iter().enumerate().map(way).collect()
    }

    fn payoff(&self, player: Hand, dealer: Hand) -> f64 {
        let wins = dealer.is_bust() || player.sum() > dealer.sum();
        match (player, self.naturals) {
            (Hand::Natural, Naturals::BeatTwentyOne) if dealer != Hand::Natural => 1.0,
            (Hand::Natural, Naturals::PayMore) if wins => 1.5,
            _ if wins => 1.0,
            _ if player.sum() == dealer.sum() => 0.0,
            _ => -1.0,
        }
    }
}

impl Scenery for Casino {
    fn action_count(&self) -> usize {
        ACTIONS.len()
    }

    fn action_name(&self, action: Action) -> String {
        ACTIONS[action].to_owned()
    }

    fn state_count(&self) -> usize {
        DEALS * (1 + ENDINGS.len())
    }

    fn state_name(&self, state: usize) -> String {
        let round = Round::of(state);
        let result = round.dealers_result().map(|result| format!(" then {result}"));
        format!(
            "{} vs {}{}",
            round.player.name(),
            card_name(round.showing),
            result.unwrap_or_default()
        )
    }

    /// A hand that takes nothing but aces is bust by then.
    fn step_limit(&self) -> u64 {
        20
    }

    fn draw(&self, state: usize) -> Canvas {
        const LABEL: usize = 8;
        let round = Round::of(state);
        let hidden =
            round.dealers_result().map_or("[?]".to_owned(), |result| format!("then {result}"));
        let remark = match round.player {
            Hand::Natural => "a natural",
            Hand::Soft(_) => "with a usable ace",
            hand if hand.is_bust() => "bust",
            Hand::Hard(_) => "",
        };
        let mut canvas = Canvas::new(LABEL + 22, 2);
        let rows = [
            ("dealer", card_name(round.showing), &*hidden),
            ("you", round.player.sum().to_string(), remark),
        ];
        for (y, (who, cards, remark)) in rows.into_iter().enumerate() {
            canvas.write(0, y, &format!("{who:LABEL$}     {remark}"), Style::PLAIN);
            canvas.write(LABEL, y, &format!("[{cards:>2}]"), CURRENT);
        }
        let dealer = (card_name(round.showing), round.dealers_result());
        canvas.with_scene(scenes::card_table(dealer, round.player.sum(), remark))
    }

    /// Gymnasium's: the player's sum, the dealer's card, and 1 for a usable ace. But a natural that
    /// matters has 2 there, since it is another state than a later 21.
    fn space(&self) -> Space {
        Space::row(vec![31, 10, if self.naturals == Naturals::AreTwentyOne { 1 } else { 2 }])
    }

    fn observe(&self, state: usize, observation: &mut [i32]) {
        let round = Round::of(state);
        let ace = match round.player {
            Hand::Hard(_) => 0,
            Hand::Soft(_) => 1,
            Hand::Natural => 2,
        };
        observation.copy_from_slice(&[round.player.sum() as i32, round.showing as i32, ace]);
    }

    fn state_of(&self, observation: &[i32]) -> Option<usize> {
        let &[sum, showing @ 1..=10, ace] = observation else { return None };
        let player = match (sum, ace) {
            (4..=21, 0) => Hand::Hard(sum as usize),
            (12..=21, 1) => Hand::Soft(sum as usize),
            (21, 2) => Hand::Natural,
            _ => return None,
        };
        Some(Round::new(player, showing as usize))
            .filter(|&round| self.is_playable(round))
            .map(Round::state)
    }

    /// The book's policy: stick on 20 or 21.
    fn rule_of_thumb(&self, state: usize) -> Option<Action> {
        Some(if Round::of(state).player.sum() >= 20 { STICK } else { HIT })
    }

    fn grids(&self, _: usize) -> Vec<StateGrid<usize>> {
        let plane = |title: &str, hand: fn(usize) -> Hand| StateGrid {
            title: title.to_owned(),
            squares: Array2::from_shape_fn((10, 10), |(row, column)| {
                Square::State(Round::new(hand(21 - row), column + ACE).state())
            }),
            ground: Ground::Plane {
                rows: Coordinate {
                    name: "player's sum",
                    labels: (12..=21).rev().map(|sum: usize| sum.to_string()).collect(),
                },
                columns: Coordinate {
                    name: "dealer's card",
                    labels: CARDS.map(card_name).collect(),
                },
            },
        };
        vec![plane("Usable ace", Hand::Soft), plane("No usable ace", Hand::Hard)]
    }

    fn metric(&self) -> Option<&'static str> {
        Some("won")
    }

    fn achieves(&self, state: usize) -> bool {
        let round = Round::of(state);
        round.ending.is_some_and(|ending| self.payoff(round.player, ENDINGS[ending]) > 0.0)
    }
}
