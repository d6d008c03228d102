//! Libraries reach threads, locks, channels and atomics only through their loom shim. The app has no
//! shim, and shares state only through the libraries.
//!
//! Whatever could bring such a name into scope is refused at its import, so that later uses need
//! no name resolution.

use syn::visit::Visit;

use super::Finding;
use super::paths::{Finder, Form, Mention};

/// The crates whose primitives loom cannot see, and the modules that hold them.
const ROOTS: [&str; 4] = ["std", "core", "alloc", "crossbeam_utils"];
const MODULES: [&str; 3] = ["sync", "thread", "atomic"];

/// Items of those modules that neither share state nor block.
const INERT: [&[&str]; 7] = [
    &["sync", "atomic", "Ordering"],
    &["sync", "LockResult"],
    &["sync", "PoisonError"],
    &["sync", "TryLockError"],
    &["thread", "Result"],
    &["thread", "available_parallelism"],
    &["thread", "panicking"],
];

/// What a file may take from those modules, besides what is inert.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leeway {
    /// The crate has a shim.
    None,
    /// A crate with no shim has nothing mutable to share, so `Arc` is harmless there.
    SharedPointers,
    /// The app also starts threads and lets them sleep, which shares nothing.
    Threads,
    /// A file of the app that has a reason to keep a flag of its own.
    Flag,
}

impl Leeway {
    fn allows(self, item: &[&str]) -> bool {
        let is_app = matches!(self, Self::Threads | Self::Flag);
        match item {
            ["sync", "Arc", ..] => self != Self::None,
            ["thread", ..] => is_app,
            ["sync", "atomic", "AtomicBool", ..] => self == Self::Flag,
            _ => false,
        }
    }
}

pub(super) fn check(file: &syn::File, leeway: Leeway) -> Vec<Finding> {
    let mut finder = Finder::default();
    finder.visit_file(file);
    let finding = |mention: &Mention| {
        let message = objection(mention, leeway)?;
        let line = mention.path.last()?.span().start().line;
        Some(Finding { line, message })
    };
    finder.mentions.iter().filter_map(finding).collect()
}

fn objection(mention: &Mention, leeway: Leeway) -> Option<String> {
    let names = mention.names();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let (root, within) = names.split_first().filter(|it| ROOTS.contains(it.0))?;
    let Some(module) = within.first() else {
        let is_disguised = matches!(mention.form, Form::Renamed(_) | Form::Glob);
        return is_disguised
            .then(|| format!("this hides what is taken from `{root}`; name each item"));
    };
    let is_harmless = INERT.iter().any(|item| within.starts_with(item)) || leeway.allows(within);
    let way_out = match leeway {
        Leeway::None | Leeway::SharedPointers => "reach it through src/sync.rs",
        Leeway::Threads | Leeway::Flag => "use a queue or a map of voxweir-rewind or voxweir-defer",
    };
    (MODULES.contains(module) && !is_harmless)
        .then(|| format!("`{}` bypasses loom; {way_out}", names.join("::")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::lines_found;

    fn count(text: &str, leeway: Leeway) -> usize {
        lines_found(text, |file| check(file, leeway)).len()
    }

    #[test]
    fn every_way_to_a_primitive_is_seen() {
        for text in [
            "use std::sync::Mutex;",
            "use std::{fmt, sync::{Arc, mpsc::channel as pipe}};",
            "use ::core::sync::atomic::{self, Ordering};",
            "use std::sync::*;",
            "use std::thread as worker;",
            "use std::*;",
            "use std::{self as standard};",
            "extern crate std as standard;",
            "use crossbeam_utils::sync::Parker;",
            "struct Cache(Vec<std::sync::OnceLock<u8>>);",
            "fn f() { ::std::thread::spawn(|| ()); }",
            "fn f() { vec![(std::sync::Mutex::<u8>::new(0)); 2]; }",
            "macro_rules! m { () => { let lock: ::std::sync::Mutex<u8>; } }",
            "macro_rules! m { () => { use std::{fmt, thread}; } }",
            "#[cfg(not(test))] use std::thread;",
            "#[cfg(any(test, unix))] use std::thread;",
        ] {
            assert_eq!(count(text, Leeway::SharedPointers), 1, "{text}");
        }
    }

    #[test]
    fn the_shim_tests_and_inert_names_pass() {
        for text in [
            "use crate::sync::{Mutex, thread};",
            "use std::sync::{PoisonError, atomic::Ordering::Acquire};",
            "use crossbeam_utils::CachePadded;",
            "/// Like `std::sync::Mutex`.\nconst NAME: &str = \"std::thread\";",
            "#[cfg(test)] mod tests { use std::thread; }",
            "struct S { #[cfg(test)] locks: std::sync::Mutex<u8> }",
            "impl S { #[cfg(all(test, unix))] fn f() { std::thread::yield_now() } }",
        ] {
            assert_eq!(count(text, Leeway::None), 0, "{text}");
        }
    }

    #[test]
    fn arc_is_free_only_where_there_is_no_shim() {
        assert_eq!(count("use std::sync::Arc;", Leeway::SharedPointers), 0);
        assert_eq!(count("use std::sync::Arc;", Leeway::None), 1);
    }

    #[test]
    fn the_app_may_start_threads_and_share_nothing_of_its_own() {
        let counts = |text| [Leeway::Threads, Leeway::Flag].map(|leeway| count(text, leeway));
        assert_eq!(counts("use std::{sync::Arc, thread};"), [0, 0]);
        assert_eq!(counts("use std::sync::atomic::AtomicBool;"), [1, 0]);
        assert_eq!(
            counts("use std::sync::{Mutex, atomic::AtomicU8, mpsc};"),
            [3, 3]
        );
    }
}
