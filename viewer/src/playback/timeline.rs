//! The play head and the stretch of time around it.

/// How far the timeline can be magnified.
const MAX_ZOOM: f64 = 1e9;

#[derive(Clone, Debug)]
pub struct Timeline {
    pub is_playing: bool,
    pub is_reversed: bool,
    /// Time of the run for each second on the clock.
    pub speed: f64,
    /// More may come, so the play head waits at the end and does not stop there.
    pub is_growing: bool,
    /// The track reaches at least this far, to show the other takes whole.
    pub longest: f64,
    time: f64,
    end: f64,
    loop_range: Option<[f64; 2]>,
    zoomed: Option<[f64; 2]>,
}

impl Timeline {
    pub fn new(end: f64, speed: f64) -> Self {
        Self {
            is_playing: false,
            is_reversed: false,
            speed,
            is_growing: false,
            longest: 0.0,
            time: 0.0,
            end,
            loop_range: None,
            zoomed: None,
        }
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    pub fn end(&self) -> f64 {
        self.end
    }

    pub fn is_at_end(&self) -> bool {
        self.time >= self.end
    }

    pub fn set_end(&mut self, end: f64) {
        self.end = end;
        self.time = self.time.min(end);
        self.loop_range.take_if(|[_, to]| *to > end);
        self.zoomed.take_if(|[_, to]| *to > end.max(self.longest));
    }

    /// Puts the play head and the end at the time of a live engine.
    pub fn set_live_time(&mut self, time: f64) {
        self.set_end(time);
        self.seek(time);
        self.is_growing = true;
    }

    pub fn seek(&mut self, time: f64) {
        self.time = time.clamp(0.0, self.end);
        if let Some([from, to]) = self.zoomed.filter(|&[from, to]| !(from..=to).contains(&time)) {
            self.show(self.time - (to - from) / 2.0, to - from);
        }
    }

    /// Pauses at a time.
    pub fn stop_at(&mut self, time: f64) {
        self.is_playing = false;
        self.seek(time);
    }

    /// Pauses, or plays: from the other end if there is nowhere to go.
    pub fn toggle(&mut self) {
        self.is_playing = !self.is_playing;
        if self.is_playing && self.is_reversed && self.time <= 0.0 {
            self.seek(self.end);
        } else if self.is_playing && !self.is_reversed && self.is_at_end() && !self.is_growing {
            self.seek(0.0);
        }
    }

    /// Plays one way, or pauses if it already does.
    pub fn toggle_towards(&mut self, is_reversed: bool) {
        self.is_playing &= self.is_reversed == is_reversed;
        self.is_reversed = is_reversed;
        self.toggle();
    }

    pub fn advance(&mut self, seconds: f64) {
        if !self.is_playing {
            return;
        }
        let time = self.time + seconds * if self.is_reversed { -self.speed } else { self.speed };
        match self.loop_range {
            Some([from, to]) if (from..=to).contains(&self.time) => {
                self.seek((from + (time - from).rem_euclid(to - from)).min(to));
            }
            Some([from, to]) => self.seek(if self.is_reversed { to } else { from }),
            None => {
                self.seek(time);
                self.is_playing =
                    if self.is_reversed { time > 0.0 } else { time < self.end || self.is_growing };
                self.is_reversed &= self.is_playing;
            }
        }
    }

    /// The range that plays over and over.
    pub fn loop_range(&self) -> Option<[f64; 2]> {
        self.loop_range
    }

    /// The ends may come in either order. An empty range is no loop.
    pub fn set_loop_range(&mut self, range: Option<[f64; 2]>) {
        let ordered = range.map(|[a, b]| [a.min(b).max(0.0), a.max(b).min(self.end)]);
        self.loop_range = ordered.filter(|[from, to]| from < to);
    }

    /// The range that the track and the plots show.
    pub fn visible(&self) -> [f64; 2] {
        self.zoomed.unwrap_or([0.0, self.track_end()])
    }

    /// The visible range, unless that is all.
    pub fn zoomed(&self) -> Option<[f64; 2]> {
        self.zoomed
    }

    /// Magnifies by `factor`, keeping `pivot` where it is.
    pub fn zoom(&mut self, factor: f64, pivot: f64) {
        let [from, to] = self.visible();
        if to > from {
            let length = ((to - from) / factor).max(self.track_end() / MAX_ZOOM);
            self.show(pivot - (pivot - from) * length / (to - from), length);
        }
    }

    pub fn pan(&mut self, by: f64) {
        let [from, to] = self.visible();
        self.show(from + by, to - from);
    }

    pub fn show_all(&mut self) {
        self.zoomed = None;
    }

    fn show(&mut self, from: f64, length: f64) {
        let end = self.track_end();
        let from = from.min(end - length).max(0.0);
        self.zoomed = (length < end).then(|| [from, (from + length).min(end)]);
    }

    fn track_end(&self) -> f64 {
        self.end.max(self.longest)
    }
}
