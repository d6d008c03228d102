//! Remembers a failure, so that nothing runs on what it left half done.

use crate::RenderError;

#[derive(Default)]
pub(crate) struct Fuse(Option<RenderError>);

impl Fuse {
    /// Starts a step, unless an earlier one failed or never [finished](Self::finish), as when a hook panics.
    pub(crate) fn start(&mut self) -> Result<(), RenderError> {
        match &self.0 {
            Some(failure) => return Err(failure.clone()),
            None => self.0 = Some(RenderError::Interrupted),
        }
        Ok(())
    }

    pub(crate) fn finish<T>(&mut self, result: Result<T, RenderError>) -> Result<T, RenderError> {
        self.0 = result.as_ref().err().cloned();
        result
    }
}
