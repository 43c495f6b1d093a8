//! Sharing work among threads. They last for one call: a forked process, such as one of Python's
//! workers, would wait for ever on the threads of a pool.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use super::error::{Error, Result};

/// Runs `work` on this thread and on others, as many as can be started.
fn on_threads(threads: usize, work: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        for _ in 1..threads {
            if thread::Builder::new().spawn_scoped(scope, work).is_err() {
                break;
            }
        }
        work();
    });
}

/// What has not been handed out yet, and the first failure.
struct Left<'a, T> {
    first: usize,
    items: &'a mut [T],
    failure: Option<Error>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Hands out `items` in order, at most `largest` at a time, each chunk with the index of its first.
/// Chunks shrink toward the end, so that all threads finish together. None is begun after a failure.
pub(crate) fn for_chunks<T: Send>(
    threads: usize,
    items: &mut [T],
    largest: usize,
    work: &(dyn Fn(usize, &mut [T]) -> Result<()> + Sync),
) -> Result<()> {
    let threads = threads.min(items.len());
    let left = Mutex::new(Left { first: 0, items, failure: None });
    let next = || {
        let mut left = lock(&left);
        let share =
            if threads > 1 { left.items.len().div_ceil(4 * threads) } else { left.items.len() };
        let length = share.min(largest);
        let first = left.first;
        left.first += length;
        let chunk = left.items.split_off_mut(..length)?;
        (length > 0 && left.failure.is_none()).then_some((first, chunk))
    };
    on_threads(threads, &|| {
        while let Some((first, chunk)) = next() {
            if let Err(error) = work(first, chunk) {
                lock(&left).failure.get_or_insert(error);
            }
        }
    });
    lock(&left).failure.take().map_or(Ok(()), Err)
}

/// What `work` gives for each index below `count`, in order.
pub(crate) fn map<T: Send>(
    threads: usize,
    count: usize,
    work: &(dyn Fn(usize) -> T + Sync),
) -> Vec<T> {
    let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
    let done = for_chunks(threads, &mut results, 1, &|index, result| {
        result[0] = Some(work(index));
        Ok(())
    });
    done.expect("this work cannot fail");
    results.into_iter().flatten().collect()
}

/// Splits at medians until each thread has a part, and sorts those side by side.
pub(crate) fn sort(threads: usize, numbers: &mut [u64]) {
    const WORTH_A_THREAD: usize = 1 << 14;
    if threads < 2 || numbers.len() < WORTH_A_THREAD {
        return numbers.sort_unstable();
    }
    let (low, _, high) = numbers.select_nth_unstable(numbers.len() / 2);
    let done = for_chunks(2, &mut [low, high], 1, &|_, half| {
        sort(threads / 2, half[0]);
        Ok(())
    });
    done.expect("sorting cannot fail");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::mix;

    #[test]
    fn any_number_of_threads_gives_the_same_results() {
        for threads in [1, 2, 5] {
            for count in [0, 1, 7, 70_000] {
                let mut expected: Vec<u64> =
                    (0..count).map(|index| mix(index as u64) % 9999).collect();
                let mut found = vec![0; count];
                let fill = |first: usize, chunk: &mut [u64]| {
                    chunk.copy_from_slice(&expected[first..][..chunk.len()]);
                    Ok(())
                };
                for_chunks(threads, &mut found, usize::MAX, &fill).unwrap();
                assert_eq!(found, expected);
                assert_eq!(map(threads, count, &|index| expected[index]), expected);
                sort(threads, &mut found);
                expected.sort();
                assert_eq!(found, expected);
            }
        }
    }

    #[test]
    fn a_failure_stops_the_rest() {
        let mut begun = [false; 9];
        let failed = for_chunks(1, &mut begun, 2, &|first, chunk| {
            chunk.fill(true);
            if first == 2 { Err(Error::input("the second")) } else { Ok(()) }
        });
        assert_eq!(failed.unwrap_err().cause(), "the second");
        assert_eq!(begun.iter().filter(|&&is_begun| is_begun).count(), 4);
    }
}
