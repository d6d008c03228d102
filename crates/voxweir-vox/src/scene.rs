//! From the scene graph to a list of placed models.

use crate::ReadError;
use crate::document::{Document, Grid};
use crate::limits::{MAX_DEPTH, MAX_EXPANDED_NODES, MAX_VOXELS};
use crate::node::Content;
use crate::transform::Transform;

const ROOT: i32 = 0;

/// From this version on, the first of two overlapping instances is the one that shows.
const FIRST_WINS_VERSION: i32 = 200;

/// One use of a model.
pub(crate) struct Instance<'a> {
    pub(crate) grid: &'a Grid<'a>,
    /// From the model's voxels to the world's blocks.
    pub(crate) transform: Transform,
}

/// What the file shows, ordered so that a later instance covers an earlier one.
pub(crate) fn visible_instances<'a>(
    document: &'a Document<'a>,
) -> Result<Vec<Instance<'a>>, ReadError> {
    let mut walk = Walk {
        document,
        path: Vec::new(),
        visits: 0,
        instances: Vec::new(),
    };
    if document.nodes.is_empty() {
        walk.place(0, Transform::Z_UP_TO_Y_UP)?;
    } else {
        walk.visit(ROOT, Some(Transform::Z_UP_TO_Y_UP))?;
    }
    let mut instances = walk.instances;
    let count = instances.iter().map(|i| i.grid.voxels.len() as u64).sum();
    if count > MAX_VOXELS {
        return Err(ReadError::TooManyVoxels { count });
    }
    if document.version >= FIRST_WINS_VERSION {
        instances.reverse();
    }
    Ok(instances)
}

/// A depth-first walk. It enters hidden nodes too, so that whether a graph is sound does not
/// depend on what is switched off.
struct Walk<'a> {
    document: &'a Document<'a>,
    path: Vec<i32>,
    visits: u64,
    instances: Vec<Instance<'a>>,
}

impl Walk<'_> {
    /// `to_world` is `None` beneath anything hidden.
    fn visit(&mut self, id: i32, to_world: Option<Transform>) -> Result<(), ReadError> {
        self.visits += 1;
        self.path.push(id);
        if self.path.len() > MAX_DEPTH {
            return Err(self.cycle_or(ReadError::TooDeep));
        } else if self.visits > MAX_EXPANDED_NODES {
            return Err(self.cycle_or(ReadError::TooManyInstances));
        }
        let document = self.document;
        let node = document.nodes.get(&id).ok_or(ReadError::MissingNode(id))?;
        let mut to_world = to_world.filter(|_| !node.hidden);
        match (&node.content, to_world) {
            (
                &Content::Transform {
                    layer, transform, ..
                },
                Some(outer),
            ) => {
                let shown = !document.hidden_layers.contains(&layer);
                to_world = shown.then(|| transform.then(outer));
            }
            (&Content::Shape { model: Some(model) }, Some(to_world)) => {
                self.place(model, to_world)?
            }
            (Content::Damaged(fault), _) => return Err(fault.clone()),
            _ => {}
        }
        for child in node.children() {
            self.visit(child, to_world)?;
        }
        self.path.pop();
        Ok(())
    }

    /// A cycle runs into one limit or the other, so it is only looked for then.
    fn cycle_or(&self, otherwise: ReadError) -> ReadError {
        let repeats = |&depth: &usize| self.path[..depth].contains(&self.path[depth]);
        let first_repeat = (0..self.path.len()).find(repeats);
        first_repeat.map_or(otherwise, |depth| ReadError::Cycle(self.path[depth]))
    }

    fn place(&mut self, model: i32, to_world: Transform) -> Result<(), ReadError> {
        let grid = usize::try_from(model)
            .ok()
            .and_then(|index| self.document.grids.get(index))
            .ok_or(ReadError::MissingModel(model))?;
        let centring = Transform::translation(grid.size.map(|side| -i64::from(side / 2)));
        let transform = centring.then(to_world);
        self.instances.push(Instance { grid, transform });
        Ok(())
    }
}
