//! A second pass over a generator, for structures that cross the borders of chunks.
//!
//! A [`Decorator`] is called for each [`Site`], and its [`placement`]s are a function of the first
//! pass alone. [`Decorated`] therefore needs no shared state: a [`region`] replays every site that
//! reaches it, in an order that all regions agree on, and keeps what falls inside.

mod decorated;
mod decorator;
mod first_pass;
mod placement;
mod region;
mod site;
mod sites;

pub use decorated::Decorated;
pub use decorator::{Decorator, Reach};
pub use region::DecoratedRegion;
pub use site::Site;
