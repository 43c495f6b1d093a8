//! The first screen: what to play, and with whom.

use std::sync::Arc;

use super::sitting::Sitting;
use super::{game_screen, store};
use crate::base::canvas::{Canvas, window};
use crate::base::error::{Error, Result};
use crate::base::seed;
use crate::base::text::printable;
use crate::env::grid::{DOWN, LEFT, RIGHT, UP};
use crate::lab::Lab;
use crate::lab::play::round::{LEVELS, Round};
use crate::lab::play::saved::{MAX_NAME, Player};
use crate::registry::entry::Entry;
use crate::tui::buffer::Look;
use crate::tui::input::Input;
use crate::tui::rect::Rect;
use crate::tui::screen::{IDLE, Page, Screen};

const USUAL: &str = "usual";
const PERSON: &str = "another person";
const VALUE_WIDTH: usize = 20;
const PREVIEW_LEFT: u16 = 43;

const KEYS: &[(&str, &str)] =
    &[("↑↓", "choose"), ("←→", "change"), ("Enter", "open, or type your own"), ("Esc", "quit")];

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Play,
    Game,
    Variant,
    Opponent,
    Starter,
    Name(usize),
    Symbol(usize),
    Hints,
    Theme,
    Load,
    Scores,
    Help,
    Quit,
}

pub(super) struct Menu {
    lab: Arc<Lab>,
    row: Row,
    game: usize,
    variant: String,
    opponent: String,
    hints: String,
    second_starts: bool,
    players: [Player; 2],
    /// The trained runs that fit, and the first position.
    runs: Vec<String>,
    preview: Option<Canvas>,
    /// The row on each line of the screen's body.
    shown: Vec<Row>,
    /// Where each game's name stands, while they are all shown.
    names: Vec<Rect>,
}

/// The option `by` places on from `current`.
fn turned(
    options: impl IntoIterator<Item = impl Into<String>>,
    current: &str,
    by: isize,
) -> String {
    let mut options: Vec<String> = options.into_iter().map(Into::into).collect();
    let at = options.iter().position(|option| option == current).map_or(0, |at| at as isize + by);
    options.swap_remove(at.rem_euclid(options.len() as isize) as usize)
}

impl Menu {
    pub fn new(lab: &Arc<Lab>, played: Option<&Round>) -> Self {
        let mut menu = Self {
            lab: Arc::clone(lab),
            row: Row::Game,
            game: lab
                .registry
                .environments
                .iter()
                .position(|entry| played.is_some_and(|round| round.kind == entry.name))
                .unwrap_or(0),
            variant: USUAL.to_owned(),
            opponent: played
                .and_then(|round| {
                    round.saved.players.iter().find_map(|player| player.agent.clone())
                })
                .unwrap_or_else(|| LEVELS[1].to_owned()),
            hints: USUAL.to_owned(),
            second_starts: false,
            players: store::preferences().players,
            runs: Vec::new(),
            preview: None,
            shown: Vec::new(),
            names: Vec::new(),
        };
        menu.look_around();
        menu
    }

    fn entry(&self) -> &Entry {
        &self.lab.registry.environments[self.game]
    }

    fn spec(&self) -> String {
        format!("{}:{}", self.entry().name, if self.variant == USUAL { "" } else { &self.variant })
    }

    /// After a change of game or variant.
    fn look_around(&mut self) {
        let environment = self.lab.environment(&self.spec()).ok();
        let runs = environment
            .as_ref()
            .map(|environment| self.lab.runs_fitting(environment))
            .unwrap_or_default();
        self.preview = environment
            .and_then(|environment| environment.live(None).ok())
            .map(|live| live.render());
        for (choice, usual) in [(&mut self.opponent, LEVELS[1]), (&mut self.hints, USUAL)] {
            if self.runs.contains(choice) && !runs.contains(choice) {
                *choice = usual.to_owned();
            }
        }
        self.runs = runs;
    }

    fn rows(&self) -> Vec<Row> {
        use Row::*;
        let all = [
            Play,
            Game,
            Variant,
            Opponent,
            Starter,
            Name(0),
            Symbol(0),
            Name(1),
            Symbol(1),
            Hints,
            Theme,
            Load,
            Scores,
            Help,
            Quit,
        ];
        let applies = |row: &Row| match row {
            Opponent | Starter | Symbol(_) => self.entry().is_game,
            Name(1) => self.entry().is_game && self.opponent == PERSON,
            _ => true,
        };
        all.into_iter().filter(applies).collect()
    }

    /// In the order in which they move.
    fn seating(&self) -> Vec<Player> {
        let mut players = self.players.to_vec();
        if self.entry().is_game && self.opponent != PERSON {
            (players[1].name, players[1].agent) =
                (self.opponent.clone(), Some(self.opponent.clone()));
        }
        players.rotate_left((self.second_starts && self.entry().is_game).into());
        players
    }

    /// The label, and the value if it has one.
    fn describe(&self, row: Row, theme: String) -> (&'static str, Option<String>) {
        let value = |label, value: &str| (label, Some(value.to_owned()));
        match row {
            Row::Play => ("Play", None),
            Row::Game => value("Game", self.entry().name),
            Row::Variant => value("Variant", &self.variant),
            Row::Opponent => value("Opponent", &self.opponent),
            Row::Starter => value("Who starts", &self.seating()[0].name),
            Row::Name(who) => value(["Your name", "Their name"][who], &self.players[who].name),
            Row::Symbol(who) => {
                value(["Your symbol", "Their symbol"][who], &self.players[who].symbol.to_string())
            }
            Row::Hints => value("Hints from", &self.hints),
            Row::Theme => value("Theme", &theme),
            Row::Load => ("Load a saved game", None),
            Row::Scores => ("High scores", None),
            Row::Help => ("How to play", None),
            Row::Quit => ("Quit", None),
        }
    }

    fn draw(&mut self, page: &mut Page, theme: &str) {
        let body =
            page.frame("icelab", &format!("{}: {}", self.entry().name, self.entry().about), KEYS);
        let rows = self.rows();
        let at = rows.iter().position(|&row| row == self.row).unwrap_or(0);
        self.shown = rows[window(at, usize::from(body.height - 1), rows.len())].to_vec();
        for (y, &row) in (body.y + 1..).zip(&self.shown) {
            let (label, value) = self.describe(row, theme.to_owned());
            let value = value.map(|value| {
                console::truncate_str(&printable(&value), VALUE_WIDTH, "…").into_owned()
            });
            let (line, look) = match (row == self.row, value) {
                (true, Some(value)) => (format!("> {label:13}‹ {value} ›"), page.theme.accent()),
                (true, None) => (format!("> {label}"), page.theme.accent()),
                (false, Some(value)) => (format!("  {label:15}{value}"), Look::PLAIN),
                (false, None) => (format!("  {label}"), Look::BOLD),
            };
            page.line(0, y, &line, look);
        }
        let mut room = body.onward(PREVIEW_LEFT, body.y + 1);
        self.names = self.place_names(body);
        for (game, spot) in self.names.iter().enumerate() {
            let name = self.lab.registry.environments[game].name;
            page.line(
                spot.x,
                spot.y,
                name,
                if game == self.game { page.theme.accent() } else { Look::PLAIN },
            );
            room.height = room.height.min(spot.y.saturating_sub(room.y + 1));
        }
        if let Some(preview) = &self.preview {
            page.paint(&preview.cropped(room.width.into(), room.height.into()), room);
        }
    }

    /// The games are too many to find by turning alone, so their row lists them at the foot, if they fit.
    fn place_names(&self, body: Rect) -> Vec<Rect> {
        let mut spots: Vec<Rect> = Vec::new();
        for entry in self.lab.registry.environments.iter().filter(|_| self.row == Row::Game) {
            let width = entry.name.chars().count() as u16;
            spots.push(match spots.last() {
                Some(last) if last.right() + 2 + width <= body.width => {
                    Rect::new(last.right() + 2, last.y, width, 1)
                }
                Some(last) => Rect::new(2, last.y + 1, width, 1),
                None => Rect::new(2, 0, width, 1),
            });
        }
        let lines = spots.last().map_or(0, |last| last.bottom());
        if self.shown.len() as u16 + lines + 3 > body.height {
            return Vec::new();
        }
        let top = body.bottom() - lines - 1;
        spots.into_iter().map(|spot| Rect { y: top + spot.y, ..spot }).collect()
    }

    fn choose_game(&mut self, game: usize) {
        self.game = game;
        self.variant = USUAL.to_owned();
        self.hints = USUAL.to_owned();
        self.look_around();
    }

    /// Gives the round to play, or `None` to quit.
    pub fn run(&mut self, screen: &mut Screen) -> Result<Option<Sitting>> {
        loop {
            let theme = screen.theme.name();
            let rows = self.rows();
            screen.draw(|page| self.draw(page, &theme))?;
            let at = rows.iter().position(|&row| row == self.row).unwrap_or(0);
            let mut input = screen.input(IDLE)?.map(Input::steering);
            if let Some(Input::Click(point)) = input
                && let Some(game) = self.names.iter().position(|name| name.contains(point))
            {
                self.choose_game(game);
            } else if let Some(Input::Click(point)) = input
                && let Some(&row) = self
                    .shown
                    .get(usize::from(point.y).wrapping_sub(2))
                    .filter(|_| point.x < PREVIEW_LEFT)
            {
                let turns = matches!(row, Row::Game | Row::Variant | Row::Opponent | Row::Hints);
                (self.row, input) =
                    (row, Some(if turns { Input::Arrow(RIGHT) } else { Input::Enter }));
            }
            match input {
                Some(Input::Escape) => return Ok(None),
                Some(Input::Enter) if self.row == Row::Quit => return Ok(None),
                Some(Input::Arrow(UP)) => self.row = rows[(at + rows.len() - 1) % rows.len()],
                Some(Input::Arrow(DOWN) | Input::Tab) => self.row = rows[(at + 1) % rows.len()],
                Some(Input::Arrow(direction)) => {
                    self.turn(if direction == LEFT { -1 } else { 1 }, screen)
                }
                Some(Input::Letter('?')) => self.explain(screen)?,
                Some(Input::Enter) => {
                    if let Some(round) = self.open(screen)? {
                        return Ok(Some(round));
                    }
                }
                _ => {}
            }
        }
    }

    fn turn(&mut self, by: isize, screen: &mut Screen) {
        let runs = || self.runs.iter().map(String::as_str);
        match self.row {
            Row::Game => {
                let count = self.lab.registry.environments.len() as isize;
                self.choose_game((self.game as isize + by).rem_euclid(count) as usize);
            }
            Row::Variant => {
                self.variant = turned(
                    [USUAL].iter().chain(self.entry().guide.variants).copied(),
                    &self.variant,
                    by,
                );
                self.look_around();
            }
            Row::Opponent => {
                self.opponent =
                    turned([PERSON].into_iter().chain(LEVELS).chain(runs()), &self.opponent, by)
            }
            Row::Hints => {
                let agents = self
                    .lab
                    .environment(&self.spec())
                    .map(|environment| environment.agent_names())
                    .unwrap_or_default();
                self.hints =
                    turned([USUAL].into_iter().chain(agents).chain(runs()), &self.hints, by);
            }
            Row::Starter => self.second_starts = !self.second_starts,
            Row::Symbol(who) => {
                let free =
                    "XO@#*&%$".chars().filter(|&symbol| symbol != self.players[1 - who].symbol);
                self.players[who].symbol =
                    turned(free, &self.players[who].symbol.to_string(), by).remove(0);
            }
            Row::Theme => screen.theme = screen.theme.turned(by),
            _ => {}
        }
        if matches!(self.row, Row::Symbol(_) | Row::Theme) {
            self.remember(screen);
        }
    }

    fn remember(&self, screen: &Screen) {
        store::prefer(|preferences| {
            (preferences.theme, preferences.players) = (screen.theme, self.players.clone())
        });
    }

    fn open(&mut self, screen: &mut Screen) -> Result<Option<Sitting>> {
        let entry = self.entry();
        match self.row {
            Row::Play | Row::Game => {
                let hints = Some(&*self.hints).filter(|&hints| hints != USUAL);
                let round =
                    Round::new(&self.lab, &self.spec(), self.seating(), hints, seed::from_clock());
                return screen.or_tell(round.map(|round| Sitting::new(&self.lab, round)));
            }
            Row::Load => return game_screen::load(&self.lab, screen),
            Row::Help => self.explain(screen)?,
            Row::Scores => {
                let scores = screen.or_tell(store::high_scores(|league| {
                    league.split(':').next() == Some(entry.name)
                }))?;
                scores.map_or(Ok(()), |text| screen.tell("High scores", &text))?;
            }
            Row::Starter | Row::Theme | Row::Quit => self.turn(1, screen),
            Row::Variant | Row::Opponent | Row::Hints | Row::Name(_) | Row::Symbol(_) => {
                self.type_in(screen)?
            }
        }
        Ok(None)
    }

    fn explain(&self, screen: &mut Screen) -> Result<()> {
        screen.tell(
            self.entry().name,
            &game_screen::how_to_play(&self.entry().guide, self.entry().is_game),
        )
    }

    fn type_in(&mut self, screen: &mut Screen) -> Result<()> {
        let (label, value) = self.describe(self.row, String::new());
        let question = match self.row {
            Row::Variant => "Settings, as in size=5x5",
            Row::Opponent | Row::Hints => "Any agent or run folder",
            _ => label,
        };
        let Some(answer) = screen.ask(question, &value.unwrap_or_default())? else { return Ok(()) };
        match self.row {
            Row::Name(who) => self.players[who].name = answer.chars().take(MAX_NAME).collect(),
            Row::Symbol(who) => {
                let fits = |symbol: &char| {
                    console::measure_text_width(&symbol.to_string()) == 1
                        && *symbol != self.players[1 - who].symbol
                };
                let refusal = || {
                    Error::input("that cannot be a symbol")
                        .fix("use one narrow character that the other player does not")
                };
                let symbol =
                    screen.or_tell(answer.chars().next().filter(fits).ok_or_else(refusal))?;
                self.players[who].symbol = symbol.unwrap_or(self.players[who].symbol);
            }
            Row::Opponent => self.opponent = answer,
            Row::Hints => self.hints = answer,
            _ => self.variant = answer,
        }
        self.look_around();
        self.remember(screen);
        Ok(())
    }
}
