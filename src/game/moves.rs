//! Lists of moves as people write them: run together, spaced, numbered, or as a game record.

use super::notation::{JOINS, folded};
use super::rules::{Game, Side, Turn, actions};
use crate::base::error::{Error, Result};
use crate::env::rules::Action;
use crate::env::rules::legal_moves_are;

/// Besides white space.
const SEPARATORS: &str = ",;./";
/// These part moves too, unless the game has them in its names.
const OTHER_SEPARATORS: &str = "_|()[]'\"";
/// What commentators put after a move.
const REMARKS: &str = "!?+#*";
/// How a record may end, and the result that it claims.
const ENDINGS: [(&str, Option<Turn>); 7] = [
    ("1-0", Some(Turn::Won(Side::First))),
    ("0-1", Some(Turn::Won(Side::Second))),
    ("1/2-1/2", Some(Turn::Drawn)),
    ("½-½", Some(Turn::Drawn)),
    ("*", None),
    ("resign", None),
    ("resigns", None),
];
const MAX_SHOWN: usize = 20;

/// A list of moves, played.
pub(crate) struct Replayed<G: Game> {
    pub position: G::Position,
    pub moves: Vec<Action>,
    /// What the list holds besides moves, and has no effect.
    pub notes: Vec<String>,
}

/// Plays a game record: moves, with any numbers, comments, tags and result.
pub(crate) fn play_record<G: Game>(
    game: &G,
    start: G::Position,
    text: &str,
) -> Result<Replayed<G>> {
    let is_tag = |line: &str| {
        line.strip_prefix('[').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
            && line.ends_with("\"]")
    };
    let mut list = String::new();
    let mut has_tags = false;
    for line in text.lines().map(str::trim) {
        has_tags |= is_tag(line);
        if !is_tag(line) && !line.starts_with('#') {
            list += line;
            list.push('\n');
        }
    }
    while let Some((before, rest)) = list.split_once('{')
        && let Some((_comment, after)) = rest.split_once('}')
    {
        list = format!("{before} {after}");
    }

    let mut words: Vec<&str> = list.split_whitespace().collect();
    let mut endings = Vec::new();
    while let Some(ending) = ENDINGS.iter().find(|ending| words.last() == Some(&ending.0)) {
        endings.push(ending);
        words.pop();
    }
    let has_numeric_moves = (0..game.action_count())
        .any(|action| game.action_name(action).starts_with(|c: char| c.is_ascii_digit()));
    let moves = without_move_numbers(&words, has_numeric_moves)?;
    let mut replayed = play_moves(game, start, &moves.join(" "))?;

    if has_numeric_moves && moves == words && may_hold_other_numbers(&list, &words) {
        let count = replayed.moves.len();
        replayed
            .notes
            .push(format!("is read as one game of {count} moves, with every number a move"));
    }
    if has_tags {
        replayed.notes.push("has tags in brackets, which are not read".to_owned());
    }
    let turn = game.turn(&replayed.position);
    for (word, claim) in endings {
        if *word != "*" && *claim != Some(turn) {
            replayed
                .notes
                .push(format!("ends with `{word}`, but only its moves decide the position"));
        }
    }
    Ok(replayed)
}

/// Whether a list has more after a run of moves, as in `4453 2`, or its lines or words count up,
/// as in `1,4 2,4 3,5`.
fn may_hold_other_numbers(list: &str, words: &[&str]) -> bool {
    let is_run = |word: &&str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_digit());
    let counts_up = |pieces: &[&str]| {
        let mut numbered = pieces.iter().zip(1..);
        pieces.len() > 2
            && numbered.all(|(piece, number)| {
                let split = piece.split_once(|c: char| !c.is_ascii_digit());
                split.is_some_and(|(first, rest)| first.parse() == Ok(number) && !rest.is_empty())
            })
    };
    let lines: Vec<&str> = list.trim().lines().collect();
    words.len() > 1 && words.iter().any(is_run) || counts_up(&lines) || counts_up(words)
}

/// The number in `12.`, `12...`, `12)`, `12:` or `12.e4`, and what follows it.
fn move_number(word: &str) -> Option<(u64, &str)> {
    let (number, rest) = word.split_once(['.', ')', ':'])?;
    Some((number.parse().ok()?, rest.trim_start_matches('.')))
}

/// Where moves are numbers too, dots may only part them, as in `4.4.5` or `4. 4. 5`. So there a
/// list is numbered only if it is laid out as one: `1. 4 4 2. 5`.
fn without_move_numbers<'a>(words: &[&'a str], has_numeric_moves: bool) -> Result<Vec<&'a str>> {
    let marks: Vec<Option<(u64, &str)>> = words.iter().map(|word| move_number(word)).collect();
    let numbers: Vec<u64> = marks.iter().flatten().map(|mark| mark.0).collect();
    // The second player's move may repeat the number.
    let gap = numbers.windows(2).find(|pair| !matches!(pair[1].checked_sub(pair[0]), Some(0 | 1)));
    if has_numeric_moves {
        let stands_alone = |mark: &Option<(u64, &str)>| matches!(mark, Some((_, "")));
        let is_numbered = matches!(marks.first(), Some(Some(_)))
            && marks.contains(&None)
            && (numbers[0] == 1 || numbers.len() > 1)
            && (gap.is_none() || stands_alone(&marks[0]))
            && !marks.windows(2).any(|pair| pair.iter().all(stands_alone))
            && !marks.iter().flatten().any(|mark| mark.1.trim_end_matches('.').contains('.'));
        if !is_numbered {
            return Ok(words.to_vec());
        }
    }
    if let Some([from, to]) = gap {
        return Err(Error::input(format!("the moves' numbers go from {from} to {to}"))
            .fix("add the moves that are missing, or leave the numbers out"));
    }
    Ok(words.iter().zip(marks).map(|(&word, mark)| mark.map_or(word, |mark| mark.1)).collect())
}

/// Plays a list of moves. They may be run together, as in `4453`; the longest name is read first.
pub(crate) fn play_moves<G: Game>(game: &G, start: G::Position, list: &str) -> Result<Replayed<G>> {
    let names: Vec<String> =
        (0..game.action_count()).map(|action| folded(&game.action_name(action))).collect();
    let mut words = split(list, &names).into_iter().peekable();
    let mut position = start;
    let mut moves = Vec::new();
    while let Some(mut rest) = words.next() {
        while !rest.is_empty() {
            let legal = actions(game, &position);
            let Some((action, length)) = first_move(game, &position, &legal, &names, &rest) else {
                // One move in two words, as in `d2 d3`.
                if let Some(next) = words.peek()
                    && legal.iter().any(|&action| {
                        names[action].strip_prefix(&rest).is_some_and(|end| next.starts_with(end))
                    })
                {
                    rest.extend(words.next());
                    continue;
                }
                let legal: Vec<String> =
                    legal.into_iter().map(|action| game.action_name(action)).collect();
                let typed = culprit(game, &names, &rest);
                return Err(Error::input(format!(
                    "move {}, `{typed}`, is not legal",
                    moves.len() + 1
                ))
                .fix(legal_moves_are(&legal)));
            };
            position = game.play(&position, action);
            moves.push(action);
            rest.drain(..length);
        }
    }
    Ok(Replayed { position, moves, notes: Vec::new() })
}

/// The words of a list, folded as `names` are.
fn split(list: &str, names: &[String]) -> Vec<String> {
    let is_spare = |mark: char| !names.iter().any(|name| name.contains(mark));
    let spare = |marks: &str| marks.chars().filter(|&mark| is_spare(mark)).collect::<Vec<_>>();
    let separators = spare(OTHER_SEPARATORS);
    let joins = spare(JOINS);
    let remarks = spare(REMARKS);
    let mut words = Vec::new();
    for word in
        list.split(|c: char| c.is_whitespace() || SEPARATORS.contains(c) || separators.contains(&c))
    {
        let word = folded(word.trim_end_matches(&*remarks));
        // `4-5` is two moves, but `-5` is not the move 5.
        if word.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_numeric)) {
            words.push(word);
        } else {
            words.extend(word.split(&*joins).filter(|part| !part.is_empty()).map(str::to_owned));
        }
    }
    words
}

/// The legal move that `text` begins with, and the length of its name there.
fn first_move<G: Game>(
    game: &G,
    position: &G::Position,
    legal: &[Action],
    names: &[String],
    text: &str,
) -> Option<(Action, usize)> {
    // Among legal moves alone: in `a1b1`, a placing must not be taken for the slide of that name.
    let named = legal.iter().copied().filter(|&action| text.starts_with(&names[action]));
    let Some(action) = named.max_by_key(|&action| names[action].len()) else {
        let has_numeric_moves = names.iter().all(|name| name.parse::<u32>().is_ok());
        return has_numeric_moves.then(|| move_to_square(game, position, legal, text))?;
    };
    // But where `h10` is taken or off the board, it must not be read as `h1`.
    let (name, after) = text.split_at(names[action].len());
    let is_cut_short = after.starts_with(|c: char| c.is_ascii_digit())
        && !names.iter().any(|name| after.starts_with(name))
        && (name.starts_with(char::is_alphabetic)
            || names.iter().any(|other| other.len() > name.len() && text.starts_with(other)));
    (!is_cut_short).then_some((action, name.len()))
}

/// Where moves are numbers, people also name the square that is filled (`d1`) or its column (`d`).
fn move_to_square<G: Game>(
    game: &G,
    position: &G::Position,
    legal: &[Action],
    text: &str,
) -> Option<(Action, usize)> {
    let column = usize::from(text.bytes().next().filter(u8::is_ascii_lowercase)? - b'a');
    let length = 1 + text[1..].bytes().take_while(u8::is_ascii_digit).count();
    let row = &text[1..length];
    let column_of = |position: &G::Position| -> Vec<Option<char>> {
        let written = game.write_position(position);
        let grid = written.split(':').next().unwrap_or_default();
        grid.rsplit('/').map(|row| row.chars().nth(column)).collect()
    };
    let before = column_of(position);
    let mut fitting = legal.iter().filter(|&&action| {
        let after = column_of(&game.play(position, action));
        let changed = before.iter().zip(&after).position(|(before, after)| before != after);
        changed.is_some_and(|changed| row.is_empty() || row.parse() == Ok(changed + 1))
    });
    let action = *fitting.next()?;
    fitting.next().is_none().then_some((action, length))
}

/// The move that `text` begins with, which is not legal, for a message.
fn culprit<G: Game>(game: &G, names: &[String], text: &str) -> String {
    let is_whole = |&action: &Action| {
        text.strip_prefix(&names[action]).is_some_and(|after| {
            after.is_empty() || names.iter().any(|name| after.starts_with(name))
        })
    };
    if let Some(action) =
        (0..names.len()).filter(is_whole).max_by_key(|&action| names[action].len())
    {
        return game.action_name(action);
    }
    let longest = names.iter().map(String::len).max().unwrap_or(1);
    let length = if text.starts_with(char::is_numeric) { longest } else { MAX_SHOWN };
    text.chars().take(length).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::Stream;
    use crate::game::bits::Wide;
    use crate::game::breakthrough::Breakthrough;
    use crate::game::row::{InARow, Shape};
    use crate::game::ultimate::Ultimate;

    /// The moves by their own names and then the notes, or the error.
    fn read<G: Game>(game: &G, text: &str) -> String {
        match play_record(game, game.start(&mut Stream::Map.rng(0)), text) {
            Ok(replayed) => {
                let names = replayed.moves.iter().map(|&action| game.action_name(action));
                names.chain(replayed.notes).collect::<Vec<_>>().join(" ")
            }
            Err(error) => error.cause().to_owned(),
        }
    }

    fn all_read_as<G: Game>(game: &G, expected: &str, texts: &[&str]) {
        for text in texts {
            assert_eq!(read(game, text), expected, "{text}");
        }
    }

    #[test]
    fn usual_ways_to_write_moves_read_alike() {
        all_read_as(
            &InARow::<Wide>::new(Shape::GOMOKU),
            "c3 k1 c10",
            &["c3_k1_c10", "C3-K1-C10", "c3k1c10", "['c3', 'k1', 'c10']", "1) c3 k1!? 2) c10 *"],
        );
        all_read_as(
            &Breakthrough::<u64>::new((4, 5)),
            "a2-a3 b4-a3 b2-a3",
            &[
                "1. a2-a3 b4*a3 2. b2*a3",
                "1.a2a3 1...b4a3* 2.b2:a3+",
                "# a game\n1. a2–a3 {a slip}\nb4×a3\n2. b2->a3",
                "a2 a3, b4 - a3, b2xa3",
            ],
        );
        all_read_as(
            &InARow::<u64>::new(Shape::CONNECT_FOUR),
            "4 4 5",
            &[
                "445",
                "4.4.5",
                "4. 4. 5",
                "4.4 5",
                "4-4-5",
                "[4, 4, 5]",
                "1. 4 4 2. 5",
                "1.4 4 2.5",
                "1: 4\n2: 4\n3: 5",
                "DDE",
                "1. d1 d2 2. e1",
            ],
        );
        let tictactoe = InARow::<u64>::new(Shape::TICTACTOE);
        all_read_as(&tictactoe, "1 5 3 7 9", &["1.5 3.7 9", "1.5.3 7 9", "a3 b2 c3 a1 c1"]);
        all_read_as(&Ultimate, "55 51", &["5551", "5-5 5-1", "(5,5) (5,1)", "1. 55 51", "e5 d6"]);
    }

    #[test]
    fn the_move_at_fault_is_blamed() {
        let four = InARow::<u64>::new(Shape::CONNECT_FOUR);
        assert_eq!(read(&four, "3304"), "move 3, `0`, is not legal");
        assert_eq!(read(&four, "3 -1"), "move 2, `-1`, is not legal");
        assert_eq!(read(&four, "d1 d3"), "move 2, `d3`, is not legal");
        assert_eq!(read(&four, "1. 4 4 3. 5 5"), "the moves' numbers go from 1 to 3");
        let gomoku = InARow::<Wide>::new(Shape::GOMOKU);
        assert_eq!(read(&gomoku, "h10h10"), "move 2, `h10`, is not legal");
        assert_eq!(read(&gomoku, "a1h16"), "move 2, `h16`, is not legal");
        assert_eq!(read(&gomoku, "h8z9"), "move 2, `z9`, is not legal");
    }

    #[test]
    fn numbers_that_may_not_be_moves_are_noted() {
        let four = InARow::<u64>::new(Shape::CONNECT_FOUR);
        for text in ["4453 2", "4453\n4454", "1.4 2.4 3.5", "1\t4\n2\t4\n3\t5\n"] {
            assert!(read(&four, text).ends_with("every number a move"), "{text}");
        }
        all_read_as(&four, "1 2 3", &["1 2 3", "1, 2, 3", "1\n2\n3\n"]);
    }

    #[test]
    fn a_result_that_the_moves_do_not_give_is_noted() {
        let game = InARow::<u64>::new(Shape::TICTACTOE);
        assert_eq!(read(&game, "14253 1-0"), "1 4 2 5 3");
        assert!(read(&game, "14253 0-1").contains("`0-1`"));
        assert!(read(&game, "[Event \"club\"]\n1. 5 1").starts_with("5 1 has tags"));
    }
}
