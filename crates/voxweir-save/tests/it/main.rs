//! Saves, through real files.

mod attachments;
mod blocks;
mod copies;
mod damage;
mod fixture;
mod format_1;
mod game_data;
mod refusals;
mod sharing;
mod storing;
mod view_cache;
