//! The lighter against a plain flood fill, and the layout of its output.

mod against_flood;
mod layout;
mod plain_flood;
mod rules;
mod scene;
