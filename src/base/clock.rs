//! The clock. In a browser the standard library has none, and the page lends its own.

use std::time::Duration;
#[cfg(not(target_family = "wasm"))]
pub(crate) use std::time::Instant;

#[cfg(target_family = "wasm")]
pub(crate) use lent::{Instant, MILLISECONDS_SINCE_1970};

pub(crate) fn since_1970() -> Duration {
    #[cfg(target_family = "wasm")]
    return Instant::now().0;
    #[cfg(not(target_family = "wasm"))]
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

#[cfg(target_family = "wasm")]
mod lent {
    use std::ops::{Add, Sub};
    use std::sync::OnceLock;
    use std::time::Duration;

    /// It must never go back.
    pub(crate) static MILLISECONDS_SINCE_1970: OnceLock<fn() -> f64> = OnceLock::new();

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) struct Instant(pub(super) Duration);

    impl Instant {
        pub fn now() -> Self {
            let read = MILLISECONDS_SINCE_1970.get().expect("the page has lent its clock");
            Self(Duration::from_secs_f64(read() / 1000.0))
        }

        pub fn elapsed(&self) -> Duration {
            Self::now() - *self
        }

        pub fn checked_add(&self, time: Duration) -> Option<Self> {
            self.0.checked_add(time).map(Self)
        }
    }

    impl Add<Duration> for Instant {
        type Output = Self;

        fn add(self, time: Duration) -> Self {
            Self(self.0 + time)
        }
    }

    impl Sub for Instant {
        type Output = Duration;

        fn sub(self, earlier: Self) -> Duration {
            self.0.saturating_sub(earlier.0)
        }
    }
}
