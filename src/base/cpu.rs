//! Using the vector instructions that this processor has.

/// Runs `work` compiled for the newer instructions that this processor has. It must be inlined, with
/// all that it calls. Fused multiply-add is left out, so that the results are the same.
#[inline(always)]
pub(crate) fn at_full_speed<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            // SAFETY: each of those features has just been detected.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

/// A byte of each in turn. The result is made in one register, so that a vector load of it need not
/// wait for two stores.
#[inline(always)]
pub(crate) fn interleave(even: [u8; 8], odd: [u8; 8]) -> [u8; 16] {
    #[cfg(target_arch = "x86_64")]
    {
        let [even, odd] = [even, odd].map(|bytes| bytemuck::cast([bytes, [0; 8]]));
        // SAFETY: every x86-64 processor has SSE2.
        bytemuck::cast(unsafe { std::arch::x86_64::_mm_unpacklo_epi8(even, odd) })
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::array::from_fn(|index| [even, odd][index % 2][index / 2])
}

/// Keeps the compiler from moving the work on `number` into a vector. Weights lie far apart, and
/// gathering them into lanes costs more than adding them one by one.
#[inline(always)]
pub(crate) fn scalar(number: f32) -> f32 {
    #[cfg(target_arch = "x86_64")]
    {
        let mut number = number;
        // SAFETY: it holds no instruction.
        unsafe {
            std::arch::asm!("/* {0} */", inout(xmm_reg) number, options(pure, nomem, nostack, preserves_flags));
        }
        number
    }
    #[cfg(not(target_arch = "x86_64"))]
    number
}
