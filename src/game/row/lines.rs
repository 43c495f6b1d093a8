//! Finding lines among a set of stones.

use crate::game::bits::Bits;

pub(super) const MAX_LENGTH: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct Lines {
    /// The distance between neighbours: up, across, and along each diagonal.
    steps: [usize; 4],
    length: usize,
}

/// Where `length` members in a row begin.
#[inline(always)]
fn starts<B: Bits>(set: B, step: usize, length: usize) -> B {
    let mut starts = set;
    let mut rest = set;
    for _ in 1..length {
        rest = rest.down(step);
        starts = starts & rest;
    }
    starts
}

impl Lines {
    pub fn new(height: usize, length: usize) -> Self {
        Self { steps: [1, height + 1, height, height + 2], length }
    }

    /// Four in a row on a small board gets its loops unrolled. The rest share one copy of the code.
    #[inline(always)]
    fn with_length<B: Bits, T>(&self, work: impl Fn(usize) -> T) -> T {
        #[inline(never)]
        fn apart<T>(work: impl Fn(usize) -> T, length: usize) -> T {
            work(length)
        }
        if B::CAPACITY == 64 && self.length == 4 { work(4) } else { apart(work, self.length) }
    }

    /// Masking tells the compiler that no shift is by a word or more.
    #[inline(always)]
    fn steps(&self) -> [usize; 4] {
        [1, self.steps[1] & 31, self.steps[2] & 31, self.steps[3] & 31]
    }

    #[inline(always)]
    pub fn has_line<B: Bits>(&self, stones: B) -> bool {
        self.with_length::<B, _>(
            #[inline(always)]
            |length| {
                self.steps()
                    .iter()
                    .fold(B::NONE, |all, &step| all | starts(stones, step, length))
                    .any()
            },
        )
    }

    /// For stones that had no line before `bit` was added.
    #[inline(always)]
    pub fn has_line_through<B: Bits>(&self, stones: B, bit: usize) -> bool {
        if B::CAPACITY == 64 {
            return self.has_line(stones);
        }
        self.steps.iter().any(|&step| neighbours(stones, bit, step) + 1 >= self.length)
    }

    /// The cells, on the board or off it, at which one more stone would make a line.
    #[inline(always)]
    pub fn completions<B: Bits>(&self, stones: B) -> B {
        self.with_length::<B, _>(
            #[inline(always)]
            |length| {
                let mut all = B::NONE;
                for step in self.steps() {
                    // By count, the cells with that many stones just before them.
                    let mut before = [!B::NONE; MAX_LENGTH];
                    for count in 1..length {
                        before[count] = (before[count - 1] & stones).up(step);
                    }
                    let mut after = !B::NONE;
                    for count in (0..length).rev() {
                        all = all | (before[count] & after);
                        after = (after & stones).down(step);
                    }
                }
                all
            },
        )
    }

    /// By count, how many lines within `open` hold at least that many of the stones.
    #[inline(always)]
    pub fn open_lines<B: Bits>(&self, stones: B, open: B) -> [u32; MAX_LENGTH] {
        self.with_length::<B, _>(
            #[inline(always)]
            |length| {
                let mut counts = [0; MAX_LENGTH];
                for step in self.steps() {
                    // By count, where those lines begin.
                    let mut holding = [B::NONE; MAX_LENGTH];
                    let mut rest = stones;
                    holding[0] = starts(open, step, length);
                    for seen in 1..=length {
                        for count in (1..length.min(seen + 1)).rev() {
                            holding[count] = holding[count] | (holding[count - 1] & rest);
                        }
                        rest = rest.down(step);
                    }
                    (1..length).for_each(|count| counts[count] += holding[count].count());
                }
                counts
            },
        )
    }

    /// The cells at which lines of two directions cross that each lie within `open` and lack two stones.
    #[inline(always)]
    pub fn crossings<B: Bits>(&self, stones: B, open: B) -> B {
        self.with_length::<B, _>(
            #[inline(always)]
            |length| {
                let (mut once, mut twice) = (B::NONE, B::NONE);
                for step in self.steps() {
                    // Where the lines begin that lack at least one, two and three stones.
                    let mut lacking = [B::NONE; 3];
                    let mut gaps = !stones;
                    for _ in 0..length {
                        let [one, two, three] = lacking;
                        lacking = [one | gaps, two | (one & gaps), three | (two & gaps)];
                        gaps = gaps.down(step);
                    }
                    let begun = starts(open, step, length) & lacking[1] & !lacking[2];
                    let cells = (1..length).fold(begun, |cells, _| begun | cells.up(step));
                    (once, twice) = (once | cells, twice | (once & cells));
                }
                twice
            },
        )
    }

    /// Points for each open line: 1, 5, 21 and so on, as it holds more stones.
    #[inline(always)]
    pub fn potential<B: Bits>(&self, stones: B, open: B) -> i32 {
        self.open_lines(stones, open)[1..]
            .iter()
            .rev()
            .fold(0, |points, &count| 4 * points + count as i32)
    }

    /// Grows with the runs of stones that touch `bit`.
    #[inline]
    pub fn contact<B: Bits>(&self, stones: B, bit: usize) -> i32 {
        self.steps.iter().map(|&step| neighbours(stones, bit, step).pow(3) as i32).sum()
    }

    /// By bit, how many lines of the board pass through it.
    pub fn count_through<B: Bits>(&self, board: B) -> Vec<i32> {
        let mut counts = vec![0; B::CAPACITY];
        for step in self.steps {
            for start in starts(board, step, self.length).members() {
                (0..self.length).for_each(|along| counts[start + along * step] += 1);
            }
        }
        counts
    }
}

/// How many stones lie in an unbroken run on either side of `bit`.
#[inline(always)]
fn neighbours<B: Bits>(stones: B, bit: usize, step: usize) -> usize {
    let run = |step: usize| {
        let is_stone = |&count: &usize| {
            let at = bit.wrapping_add(count.wrapping_mul(step));
            at < B::CAPACITY && stones.has(at)
        };
        (1..).take_while(is_stone).count()
    };
    run(step) + run(step.wrapping_neg())
}
