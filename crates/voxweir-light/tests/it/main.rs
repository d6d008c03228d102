//! The lighter against a plain flood fill, and the layout of its output.

mod against_flood;
mod heights;
mod layout;
mod plain_flood;
mod reach;
mod rules;
mod scene;
