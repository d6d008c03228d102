//! A stream over packets that are lost, late and out of order, on a clock of its own.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use voxweir_net::{Connection, Inbox, Outbox};

pub(crate) const TICK: Duration = Duration::from_millis(16);

/// The most bytes on their way in one direction.
const WINDOW: usize = 256 << 10;

pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, limit: u32) -> u32 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as u32 % limit
    }

    pub(crate) fn within(&mut self, reach: u32) -> i32 {
        self.below(2 * reach + 1) as i32 - reach as i32
    }

    pub(crate) fn one_in(&mut self, chances: u32) -> bool {
        self.below(chances) == 0
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Weather {
    /// A packet takes up to this many ticks.
    pub(crate) delay: u32,
    /// Out of a hundred. A packet that is lost is sent again after ten ticks.
    pub(crate) loss: u32,
}

#[derive(Default)]
pub(crate) struct Way {
    /// In the order of sending, each with the time at which it arrives. One that is early waits for those before.
    packets: VecDeque<(Instant, Vec<u8>)>,
    paused_until: Option<Instant>,
    pub(crate) is_blocked: bool,
    pub(crate) carried: usize,
}

impl Way {
    /// Returns whether the sender has closed it, and all has arrived.
    fn carry(
        &mut self,
        (from, to): (Option<&mut Outbox>, Option<&mut Inbox>),
        (weather, random): (Weather, &mut Random),
        now: Instant,
    ) -> bool {
        let has_room = self.packets.iter().map(|it| it.1.len()).sum::<usize>() < WINDOW;
        let bytes = from.and_then(|outbox| {
            if has_room {
                outbox.take()
            } else {
                Some(Vec::new())
            }
        });
        let size = 1 + random.below(1200) as usize;
        for packet in bytes.iter().flat_map(|it| it.chunks(size)) {
            let losses = (0..)
                .take_while(|_| random.below(100) < weather.loss)
                .count() as u32;
            let ticks = 10 * losses + random.below(weather.delay + 1);
            self.packets.push_back((now + TICK * ticks, packet.into()));
            self.carried += packet.len();
        }
        if self.is_blocked || self.paused_until.is_some_and(|then| now < then) {
            return false;
        }
        let Some(inbox) = to else {
            self.packets.clear();
            return bytes.is_none();
        };
        let mut outcome = inbox.receive(&[], now);
        while outcome == Ok(None)
            && let Some((_, packet)) = self.packets.pop_front_if(|it| it.0 <= now)
        {
            outcome = inbox.receive(&packet, now);
        }
        self.paused_until = outcome.ok().flatten().map(|pause| now + pause);
        if outcome.is_err() {
            self.packets.clear();
        }
        bytes.is_none() && self.packets.is_empty()
    }
}

/// One end can go without the other's knowing, and what it has sent may still arrive.
pub(crate) struct Stream {
    pub(crate) client: Option<Connection>,
    pub(crate) server: Option<Connection>,
    pub(crate) up: Way,
    pub(crate) down: Way,
}

impl Stream {
    pub(crate) fn new(client: Connection, server: Connection) -> Self {
        Self {
            client: Some(client),
            server: Some(server),
            up: Way::default(),
            down: Way::default(),
        }
    }

    pub(crate) fn block(&mut self, is_blocked: bool) {
        (self.up.is_blocked, self.down.is_blocked) = (is_blocked, is_blocked);
    }

    pub(crate) fn carry_up(&mut self, weather: Weather, random: &mut Random, now: Instant) {
        if self.up.carry(
            ends(&mut self.client, &mut self.server),
            (weather, random),
            now,
        ) {
            (self.client, self.server) = (None, None);
        }
    }

    pub(crate) fn carry_down(&mut self, weather: Weather, random: &mut Random, now: Instant) {
        if self.down.carry(
            ends(&mut self.server, &mut self.client),
            (weather, random),
            now,
        ) {
            (self.client, self.server) = (None, None);
        }
    }
}

fn ends<'a>(
    from: &'a mut Option<Connection>,
    to: &'a mut Option<Connection>,
) -> (Option<&'a mut Outbox>, Option<&'a mut Inbox>) {
    (
        from.as_mut().map(|it| &mut it.outbox),
        to.as_mut().map(|it| &mut it.inbox),
    )
}
