//! A bundle's walk through the tree, from near to far.

use super::hull::Hull;
use super::{PacketCandidate, PacketHits};
use crate::Bvh;
use crate::node::{CHILD, Node, UPPER};
use crate::query::stack::{Room, Stack, WALK};
use crate::simd::{LANES, SetBits, Simd, Vector};

pub(super) const MOST_PACKETS: usize = 8;

/// No box is within this limit, so it switches a lane off.
const OFF: f32 = -1.0;

/// A packet, made ready for slab tests. Along an axis where its rays go backwards, their starts are
/// negated, as a node's upper faces are.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd> {
    pub(super) starts: [S::Vector; 3],
    pub(super) entry_rates: [S::Vector; 3],
    pub(super) exit_rates: [S::Vector; 3],
    /// Each ray's end, or its best hit so far.
    pub(super) limits: S::Vector,
}

/// One box's entry faces and exit faces, each in every lane.
type Faces<V> = [[V; 2]; 3];

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub(super) fn unused(simd: S) -> Self {
        let zeros = [simd.splat(0.0); 3];
        Self {
            starts: zeros,
            entry_rates: zeros,
            exit_rates: zeros,
            limits: simd.splat(OFF),
        }
    }

    /// Each ray's distance to a box, and the lanes that reach it.
    #[inline(always)]
    fn measure(&self, simd: S, faces: &Faces<S::Vector>) -> (S::Vector, u32) {
        let (mut near, mut far) = (simd.splat(0.0), self.limits);
        for (axis, &[entry, exit]) in faces.iter().enumerate() {
            near = ((entry - self.starts[axis]) * self.entry_rates[axis]).max(near);
            far = ((exit + self.starts[axis]) * self.exit_rates[axis]).min(far);
        }
        (near, near.less_or_equal(far))
    }

    /// Keeps those of `distances` in `lanes` that are the best yet.
    #[inline(always)]
    fn record<const ANY: bool>(
        &mut self,
        simd: S,
        hits: &mut PacketHits,
        id: S::Vector,
        distances: S::Vector,
        lanes: u32,
    ) {
        let ids = simd.load(bytemuck::must_cast_ref(&hits.ids));
        let wins_a_tie = !hits.lanes | id.bits_less(ids);
        let better =
            lanes & (distances.less(self.limits) | distances.equal(self.limits) & wins_a_tie);
        hits.lanes |= better;
        hits.ids = bytemuck::must_cast(ids.replace(better, id).to_array());
        hits.distances = simd
            .load(&hits.distances)
            .replace(better, distances)
            .to_array();
        self.limits = self
            .limits
            .replace(better, if ANY { simd.splat(OFF) } else { distances });
    }
}

/// A subtree to come back to: the slot that holds it, and the packets that reached its parent.
#[derive(Clone, Copy)]
struct Deferred {
    distance: f32,
    parent: u32,
    slot: u32,
    packets: u32,
}

/// Rays that all point into one octant.
pub(super) struct Bundle<S: Simd> {
    simd: S,
    /// For each axis, the row of a node that has the faces by which these rays enter.
    entry_rows: [usize; 3],
    packets: [Lanes<S>; MOST_PACKETS],
    /// A bit for each packet that has a ray here.
    used: u32,
    hull: Hull<S>,
}

impl<S: Simd> Bundle<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, entry_rows: [usize; 3]) -> Self {
        Self {
            simd,
            entry_rows,
            packets: [Lanes::unused(simd); MOST_PACKETS],
            used: 0,
            hull: Hull::new(simd),
        }
    }

    /// Adds a packet in which only `lanes` are on.
    #[inline(always)]
    pub(super) fn add(&mut self, index: usize, rays: Lanes<S>, lanes: u32) {
        self.hull.add(self.simd, &rays, lanes);
        self.packets[index] = rays;
        self.used |= u32::from(lanes != 0) << index;
    }

    #[inline(always)]
    fn faces(&self, node: &Node, slot: usize) -> Faces<S::Vector> {
        let mut faces = [[self.simd.splat(0.0); 2]; 3];
        for (pair, row) in faces.iter_mut().zip(self.entry_rows) {
            pair[0] = self.simd.splat(node.0[row % LANES][slot]);
            pair[1] = self.simd.splat(node.0[(row ^ UPPER) % LANES][slot]);
        }
        faces
    }

    /// Those of `packets` in which some ray reaches a box.
    #[inline(always)]
    fn reaching(&self, faces: &Faces<S::Vector>, packets: u32) -> u32 {
        let mut reaching = 0;
        for index in SetBits(packets) {
            let (_, lanes) = self.packets[index].measure(self.simd, faces);
            reaching |= u32::from(lanes != 0) << index;
        }
        reaching
    }

    /// The greatest limit of any ray, in every lane.
    #[inline(always)]
    fn farthest(&self) -> S::Vector {
        let zero = self.simd.splat(0.0);
        let mut farthest = self.simd.splat(OFF);
        for packet in &self.packets {
            farthest = farthest.max(packet.limits);
        }
        zero - (zero - farthest).spread_min()
    }

    /// `first_packet` is the index by which the caller knows the first of these packets.
    #[inline(always)]
    pub(super) fn walk<const ANY: bool>(
        &mut self,
        tree: &Bvh,
        first_packet: usize,
        hits: &mut [PacketHits],
        test: &mut impl FnMut(PacketCandidate) -> [f32; LANES],
    ) {
        let (simd, nodes) = (self.simd, &*tree.nodes);
        let mut room = Room::<Deferred, WALK>::uninit();
        let mut stack = Stack::new(&mut room);
        self.hull.close();
        let (mut index, mut packets, mut limit) = (tree.root, self.used, self.farthest());
        loop {
            let node = &nodes[index as usize];
            let (near, slots) = self.hull.measure(simd, node, &self.entry_rows, limit);
            let items = slots & node.items(simd);
            for slot in SetBits(items) {
                let faces = self.faces(node, slot);
                for packet in SetBits(self.reaching(&faces, packets)) {
                    let rays = &mut self.packets[packet];
                    let (distances, lanes) = rays.measure(simd, &faces);
                    let found = test(PacketCandidate {
                        id: node.child(slot),
                        packet: first_packet + packet,
                        lanes: lanes as u8,
                        distances: distances.to_array(),
                    });
                    let id = simd.splat(node.0[CHILD][slot]);
                    rays.record::<ANY>(simd, &mut hits[packet], id, simd.load(&found), lanes);
                }
            }
            if items != 0 {
                limit = self.farthest();
            }

            let (distances, siblings) = (near.to_array(), stack.len());
            for slot in SetBits(slots ^ items) {
                simd.prefetch(nodes.as_ptr().wrapping_add(node.child(slot) as usize));
                let deferred = Deferred {
                    distance: distances[slot],
                    parent: index,
                    slot: slot as u32,
                    packets,
                };
                stack.push(deferred);
                sink_last(&mut stack.as_mut_slice()[siblings..], deferred);
            }

            // A subtree meets the rays only when its turn comes, by when they may have stopped.
            (index, packets) = loop {
                let Some(deferred) = stack.pop() else {
                    return;
                };
                if deferred.distance <= limit.to_array()[0] {
                    let (parent, slot) = (
                        &nodes[deferred.parent as usize],
                        deferred.slot as usize % LANES,
                    );
                    let packets = self.reaching(&self.faces(parent, slot), deferred.packets);
                    if packets != 0 {
                        break (parent.child(slot), packets);
                    }
                }
            };
        }
    }
}

/// Moves `last` down past the subtrees that are nearer, so that the nearest stays on top.
#[inline(always)]
fn sink_last(siblings: &mut [Deferred], last: Deferred) {
    let mut place = siblings.len() - 1;
    while place > 0 && siblings[place - 1].distance < last.distance {
        siblings[place] = siblings[place - 1];
        place -= 1;
    }
    siblings[place] = last;
}
