//! Shares the bodies among threads, so that no two that may meet are on different ones.

/// An island is a set of bodies that are linked by being neighbours. Only buffers are kept.
#[derive(Default)]
pub(super) struct Islands {
    /// A forest, with one tree for each island.
    parents: Vec<u32>,
    /// For each tree's root, the share that its island has gone to.
    shares: Vec<Option<usize>>,
    sizes: Vec<usize>,
}

impl Islands {
    /// Puts each body in one of `shares`, with the rest of its island and in the order of `order`.
    pub(super) fn share_out(
        &mut self,
        order: impl ExactSizeIterator<Item = usize>,
        pairs: &[[u32; 2]],
        shares: &mut [&mut Vec<usize>],
    ) {
        shares.iter_mut().for_each(|share| share.clear());
        if let [only] = shares {
            return only.extend(order);
        }
        self.link(order.len(), pairs);
        self.shares.clear();
        self.shares.resize(order.len(), None);
        let mut loads = vec![0; shares.len()];
        for body in order {
            let root = self.root(body);
            let share = *self.shares[root].get_or_insert_with(|| {
                let lightest = (0..loads.len()).min_by_key(|&share| loads[share]);
                let lightest = lightest.expect("there is a share");
                loads[lightest] += self.sizes[root];
                lightest
            });
            shares[share].push(body);
        }
    }

    fn link(&mut self, bodies: usize, pairs: &[[u32; 2]]) {
        self.parents.clear();
        self.parents.extend(0..bodies as u32);
        self.sizes.clear();
        self.sizes.resize(bodies, 1);
        for pair in pairs {
            let mut roots = pair.map(|body| self.root(body as usize));
            roots.sort_by_key(|&root| self.sizes[root]);
            let [smaller, larger] = roots;
            if smaller != larger {
                self.parents[smaller] = larger as u32;
                self.sizes[larger] += self.sizes[smaller];
            }
        }
    }

    fn root(&self, mut body: usize) -> usize {
        while self.parents[body] as usize != body {
            body = self.parents[body] as usize;
        }
        body
    }
}
