//! Finds the orderings that can be weakened and the wake-ups that can be dropped.

use proc_macro2::Span;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprCall, ExprMethodCall, Token};

use super::mutants::{Kind, Mutant};
use crate::source::SourceFile;

pub(super) fn find(file: &SourceFile) -> Vec<Mutant> {
    let mut finder = Finder {
        text: &file.text,
        statement_line: None,
        mutants: Vec::new(),
    };
    finder.visit_file(&file.syntax);
    finder.mutants
}

/// What an ordering is given to, which decides the weaker ones that are legal.
#[derive(Clone, Copy)]
enum Operation {
    LoadOrStore,
    ReadModifyWrite,
    Fence,
    /// A constant, or an argument of some other function.
    Unknown,
}

/// The next weaker orderings that loom can tell apart. It takes `SeqCst` for `AcqRel`, except in
/// a fence.
fn weaker_orderings(ordering: &str, operation: Operation) -> &'static [&'static str] {
    match (ordering, operation) {
        ("SeqCst", Operation::Fence) => &["AcqRel"],
        ("AcqRel", _) | ("SeqCst", Operation::ReadModifyWrite) => &["Acquire", "Release"],
        _ => &["Relaxed"],
    }
}

fn operation_of(method: &str, argument_index: usize) -> Operation {
    match (method, argument_index) {
        ("load" | "store", _)
        | ("compare_exchange" | "compare_exchange_weak", 3)
        | ("fetch_update" | "try_update" | "update", 1) => Operation::LoadOrStore,
        ("swap" | "compare_exchange" | "compare_exchange_weak" | "try_update" | "update", _) => {
            Operation::ReadModifyWrite
        }
        _ if method.starts_with("fetch_") => Operation::ReadModifyWrite,
        _ => Operation::Unknown,
    }
}

/// The name of the ordering, stronger than `Relaxed`, that `expression` spells.
fn strong_ordering(expression: &Expr) -> Option<String> {
    let Expr::Path(path) = expression else {
        return None;
    };
    let mut segments = path
        .path
        .segments
        .iter()
        .rev()
        .map(|segment| segment.ident.to_string());
    let name = segments.next()?;
    let is_ordering = segments
        .next()
        .is_none_or(|parent| parent.ends_with("Ordering"));
    let is_strong = matches!(name.as_str(), "Acquire" | "Release" | "AcqRel" | "SeqCst");
    (is_ordering && is_strong).then_some(name)
}

struct Finder<'a> {
    text: &'a str,
    /// Where the innermost statement starts: its comment covers the lines that rustfmt wrapped.
    statement_line: Option<usize>,
    mutants: Vec<Mutant>,
}

impl Finder<'_> {
    fn add(&mut self, span: Span, description: String, replacement: String) {
        self.mutants.push(Mutant {
            kind: Kind::Weakened,
            line: span.end().line,
            covering_line: self.statement_line,
            description,
            bytes: span.byte_range(),
            replacement,
        });
    }

    /// Replaces a call by a mention of `kept`, which keeps its side effects and its imports in use.
    fn drop_call(&mut self, call: Span, kept: &[Span], name: &str) {
        let mention = |span: &Span| format!("let _ = &{}; ", &self.text[span.byte_range()]);
        let replacement = format!("{{ {}}}", kept.iter().map(mention).collect::<String>());
        self.add(call, format!("{name} dropped"), replacement);
    }

    fn weaken(&mut self, argument: &Expr, operation: Operation) {
        let Some(ordering) = strong_ordering(argument) else {
            return visit::visit_expr(self, argument);
        };
        let original = &self.text[argument.span().byte_range()];
        for weaker in weaker_orderings(&ordering, operation) {
            let replacement =
                format!("{{ let _ = {original}; ::core::sync::atomic::Ordering::{weaker} }}");
            self.add(
                argument.span(),
                format!("{ordering} weakened to {weaker}"),
                replacement,
            );
        }
    }
}

impl<'ast> Visit<'ast> for Finder<'_> {
    fn visit_stmt(&mut self, statement: &'ast syn::Stmt) {
        let outer = self.statement_line.replace(statement.span().start().line);
        visit::visit_stmt(self, statement);
        self.statement_line = outer;
    }

    fn visit_expr(&mut self, expression: &'ast Expr) {
        self.weaken(expression, Operation::Unknown);
    }

    fn visit_expr_method_call(&mut self, call: &'ast ExprMethodCall) {
        self.visit_expr(&call.receiver);
        let method = call.method.to_string();
        if matches!(method.as_str(), "notify_one" | "notify_all" | "unpark") {
            self.drop_call(call.span(), &[call.receiver.span()], &method);
        }
        for (index, argument) in call.args.iter().enumerate() {
            self.weaken(argument, operation_of(&method, index));
        }
    }

    fn visit_expr_call(&mut self, call: &'ast ExprCall) {
        let is_fence = matches!(&*call.func, Expr::Path(function)
            if function.path.segments.last().is_some_and(|name| name.ident == "fence"));
        let Some(argument) = call.args.first().filter(|_| is_fence) else {
            return visit::visit_expr_call(self, call);
        };
        match strong_ordering(argument).as_deref() {
            // A relaxed fence panics, which any model would seem to catch.
            Some("Acquire" | "Release") => {
                self.drop_call(call.span(), &[call.func.span(), argument.span()], "fence");
            }
            _ => self.weaken(argument, Operation::Fence),
        }
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        for argument in arguments.iter().flatten() {
            self.visit_expr(argument);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::mutate::mutants::{listing, mutants_of};

    #[test]
    fn each_ordering_becomes_the_next_weaker_legal_one() {
        let text = "fn f() {
            a.store(b.load(Ordering::Acquire), Release);
            a.load(Ordering::Relaxed) == Barrier::Release;
            a.fetch_add(1, AcqRel);
            a.compare_exchange(0, 1, SeqCst, SeqCst);
            fence(Ordering::SeqCst);
            atomic::fence(Acquire);
            assert!(a.load(SeqCst), \"é\");
            signal.notify_one();
            #[cfg(test)] signal.notify_all();
        }";
        insta::assert_snapshot!(listing(text), @"
        2: Acquire weakened to Relaxed
        2: Release weakened to Relaxed
        4: AcqRel weakened to Acquire
        4: AcqRel weakened to Release
        5: SeqCst weakened to Acquire
        5: SeqCst weakened to Release
        5: SeqCst weakened to Relaxed
        6: SeqCst weakened to AcqRel
        7: fence dropped
        8: SeqCst weakened to Relaxed
        9: notify_one dropped
        ");
    }

    #[test]
    fn an_excuse_needs_a_reason_and_covers_only_its_own_statement() {
        let text = "fn f() {
            a.load(Acquire); // Harmless if weakened: a hint.
            a.load(Acquire);
            // Harmless if weakened: the lock orders it,
            // as the caller holds it.
            a
                .load(Acquire);
            // Harmless if weakened:
            thread.unpark();
        }";
        insta::assert_snapshot!(listing(text), @"
        2: Acquire weakened to Relaxed (excused)
        3: Acquire weakened to Relaxed
        7: Acquire weakened to Relaxed (excused)
        9: unpark dropped
        ");
    }

    #[test]
    fn a_dropped_wake_up_keeps_the_side_effects_of_its_receiver() {
        let text = "// Größe\nfn f() { slot.take().unwrap().unpark(); }";
        let mutated = mutants_of(text)[0].apply_to(text);
        assert_eq!(
            mutated,
            "// Größe\nfn f() { { let _ = &slot.take().unwrap(); }; }"
        );
    }
}
