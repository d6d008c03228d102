//! Libraries reach threads, locks, channels and atomics only through their loom shim.
//!
//! Whatever could bring such a name into scope is refused at its import, so that later uses need
//! no name resolution.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::UseTree;
use syn::visit::{self, Visit};

use super::Finding;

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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SharedPointers {
    ViaShim,
    /// A crate with no shim has nothing mutable to share, so `Arc` is harmless there.
    Plain,
}

pub(super) fn check(file: &syn::File, pointers: SharedPointers) -> Vec<Finding> {
    let mut finder = Finder {
        pointers,
        findings: Vec::new(),
    };
    finder.visit_file(file);
    finder.findings
}

struct Finder {
    pointers: SharedPointers,
    findings: Vec<Finding>,
}

impl Finder {
    fn report(&mut self, at: &Ident, message: String) {
        self.findings.push(Finding {
            line: at.span().start().line,
            message,
        });
    }

    fn check_path(&mut self, path: &[Ident]) {
        let names: Vec<String> = path.iter().map(Ident::to_string).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let [root, module, ..] = names[..] else {
            return;
        };
        let within = &names[1..];
        let is_harmless = INERT.iter().any(|item| within.starts_with(item))
            || (self.pointers == SharedPointers::Plain && within.starts_with(&["sync", "Arc"]));
        if ROOTS.contains(&root) && MODULES.contains(&module) && !is_harmless {
            let message = format!(
                "`{}` bypasses loom; reach it through src/sync.rs",
                names.join("::")
            );
            self.report(&path[path.len() - 1], message);
        }
    }

    /// Checks a path that is renamed or glob-imported.
    fn check_disguised_path(&mut self, path: &[Ident]) {
        match path {
            [root] if ROOTS.iter().any(|name| root == name) => {
                self.report(
                    root,
                    format!("this hides what is taken from `{root}`; name each item"),
                );
            }
            _ => self.check_path(path),
        }
    }

    fn check_import(&mut self, prefix: &[Ident], tree: &UseTree) {
        let extended = |name: &Ident| -> Vec<Ident> {
            prefix
                .iter()
                .chain((name != "self").then_some(name))
                .cloned()
                .collect()
        };
        match tree {
            UseTree::Path(path) => self.check_import(&extended(&path.ident), &path.tree),
            UseTree::Name(name) => self.check_path(&extended(&name.ident)),
            UseTree::Rename(rename) => self.check_disguised_path(&extended(&rename.ident)),
            UseTree::Glob(_) => self.check_disguised_path(prefix),
            UseTree::Group(group) => {
                group
                    .items
                    .iter()
                    .for_each(|item| self.check_import(prefix, item));
            }
        }
    }

    /// Checks the paths among a macro's unparsed tokens.
    fn scan(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Vec::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' && colons < 2 => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 && !path.is_empty() => path.push(name),
                TokenTree::Group(_) if colons == 2 => {
                    if let Ok(group) = syn::parse2(token.into()) {
                        self.check_import(&std::mem::take(&mut path), &group);
                    }
                }
                _ => {
                    self.check_path(&std::mem::take(&mut path));
                    match token {
                        TokenTree::Ident(name) => path.push(name),
                        TokenTree::Group(group) => self.scan(group.stream()),
                        _ => {}
                    }
                }
            }
            colons = 0;
        }
        self.check_path(&path);
    }
}

impl<'ast> Visit<'ast> for Finder {
    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        self.check_import(&[], &item.tree);
    }

    fn visit_item_extern_crate(&mut self, item: &'ast syn::ItemExternCrate) {
        if item.rename.is_some() {
            self.check_disguised_path(std::slice::from_ref(&item.ident));
        }
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        let names: Vec<Ident> = path
            .segments
            .iter()
            .map(|segment| segment.ident.clone())
            .collect();
        self.check_path(&names);
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.scan(call.tokens.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::lines_found;

    fn count(text: &str, pointers: SharedPointers) -> usize {
        lines_found(text, |file| check(file, pointers)).len()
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
            assert_eq!(count(text, SharedPointers::Plain), 1, "{text}");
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
            assert_eq!(count(text, SharedPointers::ViaShim), 0, "{text}");
        }
    }

    #[test]
    fn arc_is_free_only_where_there_is_no_shim() {
        assert_eq!(count("use std::sync::Arc;", SharedPointers::Plain), 0);
        assert_eq!(count("use std::sync::Arc;", SharedPointers::ViaShim), 1);
    }
}
