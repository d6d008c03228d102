//! A model with its ancestors.

use std::rc::Rc;

use crate::error::excerpt;
use crate::files::Files;
use crate::id::Id;
use crate::limits::MAX_CHAIN;
use crate::model::{Binding, Element, Model};
use crate::{PackError, Problem};

pub(crate) struct Chain {
    /// The model first. There is at least one.
    models: Vec<Rc<Model>>,
    /// Whether the last one's parent is in no pack.
    pub(crate) is_broken: bool,
}

impl Chain {
    /// `None` if no pack has the model.
    pub(crate) fn read(files: &mut Files<'_>, id: &Id) -> Result<Option<Self>, PackError> {
        // Before 1.13, a blockstate left out the folder.
        let older =
            |files: &mut Files<'_>| files.model(&id.sibling(&format!("block/{}", id.path()))?);
        let Some(mut last) = files.model(id).or_else(|| older(files)) else {
            return Ok(None);
        };
        let (mut models, mut is_broken) = (vec![last.clone()], false);
        while let Some(id) = last
            .parent
            .as_ref()
            .filter(|it| !it.path().starts_with("builtin/"))
        {
            let Some(parent) = files.model(id) else {
                is_broken = true;
                break;
            };
            if models.iter().any(|model| Rc::ptr_eq(model, &parent)) {
                return Err(parent.place.has(Problem::ModelLoop(id.to_string())));
            }
            models.push(parent.clone());
            Problem::unless_within(models.len(), MAX_CHAIN, "models in a chain of parents")
                .map_err(|problem| models[0].place.has(problem))?;
            last = parent;
        }
        Ok(Some(Self { models, is_broken }))
    }

    pub(crate) fn blame(&self, problem: Problem) -> PackError {
        self.models[0].place.has(problem)
    }

    /// Those of the nearest model that has any.
    pub(crate) fn elements(&self) -> &[Element] {
        let mut lists = self.models.iter().map(|model| &model.elements[..]);
        lists.find(|list| !list.is_empty()).unwrap_or_default()
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        let names = self.models.iter().flat_map(|model| model.textures.keys());
        names.map(String::as_str)
    }

    /// The picture that a variable stands for, and whether the model says that it is translucent.
    pub(crate) fn picture<'a>(
        &'a self,
        mut name: &'a str,
    ) -> Result<Option<(&'a Id, bool)>, PackError> {
        let mut seen = Vec::new();
        loop {
            match self
                .models
                .iter()
                .find_map(|model| model.textures.get(name))
            {
                None => return Ok(None),
                Some(Binding::Picture { id, is_translucent }) => {
                    return Ok(Some((id, *is_translucent)));
                }
                Some(Binding::Reference(next)) => {
                    seen.push(name);
                    name = next;
                }
            }
            if seen.contains(&name) {
                return Err(self.blame(Problem::TextureLoop(excerpt(name))));
            }
            Problem::unless_within(seen.len(), MAX_CHAIN, "texture references in a chain")
                .map_err(|problem| self.blame(problem))?;
        }
    }
}
