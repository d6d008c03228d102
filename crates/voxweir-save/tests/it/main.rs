//! Saves, through real files.

mod damage;
mod fixture;
mod refusals;
mod storing;
