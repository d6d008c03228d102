//! No library has global state, so that two worlds can run in one process.

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{StaticMutability, Type};

use super::Finding;

const PLAIN_TYPES: [&str; 18] = [
    "bool", "char", "str", "CStr", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8",
    "u16", "u32", "u64", "u128", "usize",
];

pub(super) fn check(file: &syn::File) -> Vec<Finding> {
    let mut finder = Finder(Vec::new());
    finder.visit_file(file);
    finder.0
}

/// Whether a type is plainly immutable. Any other could hide a cell, for all that syntax shows.
fn is_plain_data(kind: &Type) -> bool {
    match kind {
        Type::Array(array) => is_plain_data(&array.elem),
        Type::Slice(slice) => is_plain_data(&slice.elem),
        Type::Reference(reference) => is_plain_data(&reference.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_plain_data),
        Type::Path(path) => PLAIN_TYPES.iter().any(|name| path.path.is_ident(name)),
        _ => false,
    }
}

struct Finder(Vec<Finding>);

impl Finder {
    fn report(&mut self, line: usize, what: &str) {
        let message = format!("{what} may hold global state; keep it in a value, or use a `const`");
        self.0.push(Finding { line, message });
    }

    /// Finds the statics of `thread_local!` and its like.
    fn scan(&mut self, tokens: TokenStream) {
        let mut is_lifetime = false;
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Ident(word) if word == "static" && !is_lifetime => {
                    self.report(word.span().start().line, "a `static` in a macro");
                }
                _ => {}
            }
            is_lifetime = matches!(token, TokenTree::Punct(mark) if mark.as_char() == '\'');
        }
    }
}

impl<'ast> Visit<'ast> for Finder {
    fn visit_item_static(&mut self, item: &'ast syn::ItemStatic) {
        if !matches!(item.mutability, StaticMutability::None) || !is_plain_data(&item.ty) {
            self.report(item.ident.span().start().line, &format!("`{}`", item.ident));
        }
        visit::visit_item_static(self, item);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.scan(call.tokens.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::lines_found;

    #[test]
    fn state_is_found_wherever_it_hides() {
        let text = "static mut COUNT: u32 = 0;
            fn next() { static NEXT: AtomicU64 = AtomicU64::new(0); }
            static WRAPPED: &[Registry] = &[];
            thread_local! { static SCRATCH: u8 = 0; }";
        assert_eq!(lines_found(text, check), [1, 2, 3, 4]);
    }

    #[test]
    fn tables_lifetimes_and_tests_pass() {
        let text = "static TABLE: [(u8, &'static str); 1] = [(0, \"air\")];
            macro_rules! name { () => { fn name() -> &'static str { \"\" } } }
            #[cfg(test)] thread_local! { static LOCKS: u8 = 0; }";
        assert_eq!(lines_found(text, check), [0; 0]);
    }
}
