//! Whether the lists still suit the scene, by the work that they have had.

/// What the lists should be replaced by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// Bodies hardly move, as in a pile, so that shorter lists would be seldom renewed too.
    Tight,
    Usual,
    /// Bodies renew their lists more often than they scan them.
    Dilute,
}

/// A review is due after this many scans for each body. A renewal counts as several.
const SCANS_PER_REVIEW: usize = 24;
const SCANS_PER_RENEWAL: usize = 8;

/// The scans for each renewal from which usual lists become tight, and below which they return.
const TIGHTEN_FROM: usize = 200;
const LOOSEN_BELOW: usize = 12;

pub(super) struct Review {
    pub verdict: Verdict,
    renewals: usize,
    scans: usize,
    period: usize,
}

impl Review {
    pub fn new(verdict: Verdict, bodies: usize) -> Self {
        Self { verdict, renewals: 0, scans: 0, period: SCANS_PER_REVIEW * (bodies + 200) }
    }

    /// Returns whether the verdict has changed.
    #[inline(always)]
    pub fn count(&mut self, renewals: usize, scans: usize) -> bool {
        (self.renewals, self.scans) = (self.renewals + renewals, self.scans + scans);
        self.scans + SCANS_PER_RENEWAL * self.renewals > self.period && self.judge()
    }

    #[cold]
    fn judge(&mut self) -> bool {
        let (renewals, scans) =
            (std::mem::take(&mut self.renewals), std::mem::take(&mut self.scans));
        let verdict = match self.verdict {
            Verdict::Tight if scans >= LOOSEN_BELOW * renewals => Verdict::Tight,
            Verdict::Tight => Verdict::Usual,
            _ if scans >= TIGHTEN_FROM * renewals => Verdict::Tight,
            _ if scans >= renewals => Verdict::Usual,
            _ => Verdict::Dilute,
        };
        std::mem::replace(&mut self.verdict, verdict) != verdict
    }
}
