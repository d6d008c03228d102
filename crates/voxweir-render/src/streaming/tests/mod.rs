//! The streamer against a store that is only numbers, and a model that applies groups in order.

mod cap;
mod model;
mod order;
mod rig;
mod store;
