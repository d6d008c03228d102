//! One direction of a bad network, simulated from a seed so that every run is the same.

/// One packet in this many is lost.
const LOSS: u64 = 4;
/// A packet takes the first number of ticks, and less than the second more.
const DELAY: [u64; 2] = [2, 8];

pub(crate) struct Random(pub u64);

impl Random {
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (self.0 >> 33) % bound
    }
}

pub(crate) struct Link<T> {
    random: Random,
    /// Each packet, with the tick at which it arrives.
    in_flight: Vec<(u64, T)>,
    pub(crate) lost: usize,
}

impl<T> Link<T> {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            random: Random(seed),
            in_flight: Vec::new(),
            lost: 0,
        }
    }

    pub(crate) fn send(&mut self, tick: u64, packet: T) {
        if self.random.below(LOSS) == 0 {
            self.lost += 1;
        } else {
            let arrival = tick + DELAY[0] + self.random.below(DELAY[1]);
            self.in_flight.push((arrival, packet));
        }
    }

    pub(crate) fn receive(&mut self, tick: u64) -> impl Iterator<Item = T> {
        let arrived = self.in_flight.extract_if(.., move |(at, _)| *at <= tick);
        arrived.map(|(_, packet)| packet)
    }
}
