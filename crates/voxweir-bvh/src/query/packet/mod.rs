//! Rays that run side by side, and so can share one walk of the tree.
//!
//! A *packet* is eight rays, one to a lane. A *bundle* is up to eight packets, which `walk` takes
//! through the tree together. At each node, one test of the bundle's `hull` rules out most of the
//! eight children, and only the rest are tested ray by ray.

mod hull;
mod walk;

use super::cast::EXIT_MARGIN;
use crate::node::UPPER;
use crate::simd::{LANES, SetBits, Simd, Vector, dispatch};
use crate::{Bvh, Hit, Ray};
use walk::{Bundle, Lanes, MOST_PACKETS};

/// Eight rays, with each coordinate in an array of its own, so that a loop over them vectorises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayPacket {
    /// The eight origins' x, then their y and their z.
    pub origins: [[f32; LANES]; 3],
    /// The directions, likewise.
    pub directions: [[f32; LANES]; 3],
    /// Where each ray ends. A negative one leaves its lane unused.
    pub max_distances: [f32; LANES],
}

impl RayPacket {
    /// How many rays a packet has.
    pub const LANES: usize = LANES;

    /// A packet of up to eight rays. The lanes past them hit nothing.
    ///
    /// # Panics
    ///
    /// If there are more than eight.
    #[inline]
    pub fn new(rays: &[Ray]) -> Self {
        assert!(rays.len() <= LANES, "a packet holds eight rays at most");
        let mut packet = Self {
            origins: [[0.0; LANES]; 3],
            directions: [[0.0; LANES]; 3],
            max_distances: [-1.0; LANES],
        };
        for (lane, ray) in rays.iter().enumerate() {
            for axis in 0..3 {
                packet.origins[axis][lane] = ray.origin[axis];
                packet.directions[axis][lane] = ray.direction[axis];
            }
            packet.max_distances[lane] = ray.max_distance;
        }
        packet
    }

    /// The ray in one lane.
    ///
    /// # Panics
    ///
    /// If `lane` is eight or more.
    #[inline]
    pub fn ray(&self, lane: usize) -> Ray {
        Ray {
            origin: self.origins.each_ref().map(|row| row[lane]),
            direction: self.directions.each_ref().map(|row| row[lane]),
            max_distance: self.max_distances[lane],
        }
    }
}

/// An item whose box some rays of a packet have reached, for your own test of the shape inside.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PacketCandidate {
    /// The item's id.
    pub id: u32,
    /// The packet's index among those that were cast.
    pub packet: usize,
    /// A bit for each lane whose ray reaches the box. What the others hit is ignored.
    pub lanes: u8,
    /// In those lanes, the distance to the box, which is zero from inside.
    pub distances: [f32; LANES],
}

/// What each ray of a packet hit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PacketHits {
    lanes: u32,
    ids: [u32; LANES],
    distances: [f32; LANES],
}

impl PacketHits {
    /// Each lane's hit.
    #[inline]
    pub fn to_array(&self) -> [Option<Hit>; LANES] {
        std::array::from_fn(|lane| {
            let (id, distance) = (self.ids[lane], self.distances[lane]);
            (self.lanes >> lane & 1 != 0).then_some(Hit { id, distance })
        })
    }
}

impl Bvh {
    /// Writes to `hits` what [`closest_hit`](Self::closest_hit) finds for each ray of `packets`.
    ///
    /// Every eight packets walk the tree as one. That is quick when their rays start close together
    /// and point alike, as do those through a tile of 8×8 pixels. Rays that do not are quicker alone.
    ///
    /// `test` returns the distance at which each ray hits the item's shape, and infinity or NaN for
    /// a miss. It is compiled with the tree's vector instructions where it is inlined, so write it
    /// as a loop over all eight lanes, without branches.
    ///
    /// ```
    /// use voxweir_bvh::{Aabb, Bvh, Item, PacketHits, Ray, RayPacket, Serial};
    ///
    /// let wall = Item::new(7, Aabb::new([0.0, 0.0, 5.0], [3.0, 1.0, 6.0]));
    /// let tree = Bvh::build(&[wall], &Serial)?;
    /// let rays = [0.5, 2.5, 4.5].map(|x| Ray::new([x, 0.5, 0.0], [0.0, 0.0, 1.0]));
    ///
    /// let mut hits = [PacketHits::default()];
    /// tree.closest_hits(&[RayPacket::new(&rays)], &mut hits, |reached| reached.distances);
    /// let distances = hits[0].to_array().map(|hit| Some(hit?.distance));
    /// assert_eq!(distances[..3], [Some(5.0), Some(5.0), None]);
    /// # Ok::<(), voxweir_bvh::BvhError>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If `hits` is not as long as `packets`.
    #[inline]
    pub fn closest_hits(
        &self,
        packets: &[RayPacket],
        hits: &mut [PacketHits],
        test: impl FnMut(PacketCandidate) -> [f32; LANES],
    ) {
        self.cast_packets::<false>(packets, hits, test);
    }

    /// As [`closest_hits`](Self::closest_hits), but each ray stops at the first hit found, which
    /// may be another than [`any_hit`](Self::any_hit) finds.
    ///
    /// # Panics
    ///
    /// If `hits` is not as long as `packets`.
    #[inline]
    pub fn any_hits(
        &self,
        packets: &[RayPacket],
        hits: &mut [PacketHits],
        test: impl FnMut(PacketCandidate) -> [f32; LANES],
    ) {
        self.cast_packets::<true>(packets, hits, test);
    }

    fn cast_packets<const ANY: bool>(
        &self,
        packets: &[RayPacket],
        hits: &mut [PacketHits],
        mut test: impl FnMut(PacketCandidate) -> [f32; LANES],
    ) {
        assert!(
            hits.len() == packets.len(),
            "each packet needs one place for its hits"
        );
        hits.fill(PacketHits::default());
        let bundles = packets
            .chunks(MOST_PACKETS)
            .zip(hits.chunks_mut(MOST_PACKETS));
        dispatch!(self.path, simd => for (index, (packets, hits)) in bundles.enumerate() {
            let mut waiting = [0; MOST_PACKETS];
            for (lanes, packet) in waiting.iter_mut().zip(packets) {
                *lanes = usable_lanes(simd, packet);
            }
            // Rays that share a walk must enter boxes by the same faces, so each octant has its own.
            while let Some(mut bundle) = take_octant(simd, packets, &mut waiting) {
                bundle.walk::<ANY>(self, index * MOST_PACKETS, hits, &mut test);
            }
        });
    }
}

/// The lanes whose rays are finite, and do not end before they start.
#[inline(always)]
fn usable_lanes<S: Simd>(simd: S, packet: &RayPacket) -> u32 {
    let mut lanes = simd
        .splat(0.0)
        .less_or_equal(simd.load(&packet.max_distances));
    for axis in 0..3 {
        for row in [&packet.origins[axis], &packet.directions[axis]] {
            lanes &= magnitude(simd.load(row)).less(simd.splat(f32::INFINITY));
        }
    }
    lanes
}

#[inline(always)]
fn magnitude<V: Vector>(vector: V) -> V {
    vector.with_bits(u32::MAX >> 1, 0)
}

/// Takes the first waiting ray, and all that point into its octant, as a bundle.
#[inline(always)]
fn take_octant<S: Simd>(
    simd: S,
    packets: &[RayPacket],
    waiting: &mut [u32; MOST_PACKETS],
) -> Option<Bundle<S>> {
    let first = waiting.iter().position(|&lanes| lanes != 0)?;
    let lane = SetBits(waiting[first]).next()?;
    let is_backward = packets[first].ray(lane).direction.map(|step| step < 0.0);
    let mut bundle = Bundle::new(
        simd,
        [0, 1, 2].map(|axis| axis + UPPER * usize::from(is_backward[axis])),
    );
    for (index, (packet, waiting)) in packets.iter().zip(waiting).enumerate() {
        let (zero, mut taken) = (simd.splat(0.0), *waiting);
        let mut rays = Lanes::unused(simd);
        for (axis, is_backward) in is_backward.into_iter().enumerate() {
            let steps = simd.load(&packet.directions[axis]);
            taken &= if is_backward {
                steps.less(zero)
            } else {
                !steps.less(zero)
            };
            // These are the numbers of a lone ray's slabs, so that both round alike.
            let sign = simd.splat(if is_backward { -1.0 } else { 1.0 });
            rays.starts[axis] = simd.load(&packet.origins[axis]) * sign;
            rays.entry_rates[axis] = magnitude(simd.splat(1.0) / steps);
            rays.exit_rates[axis] = rays.entry_rates[axis] * simd.splat(-EXIT_MARGIN);
        }
        let limits = simd.load(&packet.max_distances).min(simd.splat(f32::MAX));
        rays.limits = rays.limits.replace(taken, limits);
        bundle.add(index, rays, taken);
        *waiting ^= taken;
    }
    Some(bundle)
}
