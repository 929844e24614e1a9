//! Whether two formats could print the same text.

use fastrand::Rng;

use crate::format::{Format, sample_time};
use crate::template::Search;

/// Enough to find a text that passes two different checks.
const SAMPLES: usize = 1000;

pub(crate) enum Overlap {
    /// Both formats read this text as a valid number.
    Shown(String),
    /// Each piece of this text is within both formats' ranges, so a clash cannot be ruled out.
    Possible(String),
}

/// `None` is a proof that the formats have no number in common.
pub(crate) fn overlap(a: &Format, b: &Format) -> Option<Overlap> {
    let mut search = Search::new([a, b].map(|format| format.plan().stencil()), |_, _| true);
    let possible = search.common_text()?;
    let shown = valid_in_all(&[a, b], || search.common_text());
    Some(shown.map_or(Overlap::Possible(possible), Overlap::Shown))
}

/// A text that every format reads: one of `texts`, or a real id printed over one.
pub(crate) fn valid_in_all(
    formats: &[&Format],
    mut texts: impl FnMut() -> Option<String>,
) -> Option<String> {
    let rng = &mut Rng::with_seed(0);
    let is_shared = |text: &String| formats.iter().all(|format| format.read_exact(text).is_some());
    for (attempt, format) in formats.iter().cycle().take(SAMPLES).enumerate() {
        let text = texts()?;
        // Random digits rarely pass a check or look like a date, so print a real id over them. The
        // first attempts are the likeliest numbers: near in time, with small counts.
        let reprinted = format.fit_exactly(&text).map(|padded| {
            let plan = format.plan();
            let (years, count) =
                (attempt as i64 / 14, 99_u64.saturating_pow(1 + attempt as u32 / 20));
            let mut slots = plan.to_slots(&padded);
            format.print_sample_id(sample_time(years, rng), count, rng, &mut slots);
            plan.to_number(&slots).as_str().to_owned()
        });
        if let Some(shared) = reprinted.into_iter().chain([text]).find(is_shared) {
            return Some(shared);
        }
    }
    None
}
