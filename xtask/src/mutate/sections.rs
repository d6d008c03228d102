//! Finds the waits, locks, critical sections and loads that can be got wrong.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ReturnType, Signature, Stmt, Type};

use super::mutants::{Kind, Mutant};
use super::shapes::{Binding, arguments_of, is_guard, loads, locked_mutex, waits};
use crate::source::SourceFile;

const GIVE_UP: &str = "return ::core::default::Default::default()";
/// Where there is nothing to give up with, the mutant shows only that some model contends the lock.
const PANIC: &str = "panic!(\"the lock is held\")";

pub(super) fn find(file: &SourceFile) -> Vec<Mutant> {
    let mut finder = Finder {
        text: &file.text,
        statement_line: None,
        when_held: PANIC,
        mutants: Vec::new(),
    };
    finder.visit_file(&file.syntax);
    finder.mutants
}

struct Finder<'a> {
    text: &'a str,
    statement_line: Option<usize>,
    /// What the innermost function does when a `try_lock` fails.
    when_held: &'static str,
    mutants: Vec<Mutant>,
}

impl<'a> Finder<'a> {
    fn source(&self, node: &impl Spanned) -> &'a str {
        &self.text[node.span().byte_range()]
    }

    fn add(&mut self, kind: Kind, line: usize, description: String, edit: (Range<usize>, String)) {
        self.mutants.push(Mutant {
            kind,
            line,
            covering_line: self.statement_line,
            description,
            bytes: edit.0,
            replacement: edit.1,
        });
    }

    fn replace(&mut self, kind: Kind, node: &impl Spanned, description: &str, replacement: String) {
        let edit = (node.span().byte_range(), replacement);
        self.add(kind, node.span().start().line, description.into(), edit);
    }

    fn run_once(&mut self, body: &Block) {
        if waits(body) {
            let replacement = format!("{{ {}; break; }}", self.source(body));
            self.replace(
                Kind::RunOnce,
                body,
                "the loop around a wait runs once",
                replacement,
            );
        }
    }

    /// It tries, lets go and then locks, which keeps the type of the guard whatever the shim's is.
    fn try_lock(&mut self, lock: &Expr, mutex: &Expr) {
        let [lock_text, mutex] = [lock, mutex].map(|it| self.source(it));
        let when_held = self.when_held;
        let replacement =
            format!("({{ if ({mutex}).try_lock().is_err() {{ {when_held} }} {lock_text} }})");
        self.replace(Kind::Tried, lock, "lock becomes try_lock", replacement);
    }

    /// `mem::replace(&mut *GUARD, new)` takes under one lock, and stores under another.
    fn cut_replace(&mut self, call: &Expr) {
        if let Some([Expr::Reference(place), new]) = arguments_of(call, "replace").as_deref()
            && matches!(&*place.expr, Expr::Unary(it) if is_guard(&it.expr))
        {
            let (place, new) = (self.source(&place.expr), self.source(new));
            let replacement =
                format!("({{ let old = ::core::mem::take(&mut {place}); {place} = {new}; old }})");
            self.replace(
                Kind::Cut,
                call,
                "the lock is let go within `replace`",
                replacement,
            );
        }
    }

    /// Locks or loads again before each of the binding's later uses.
    fn repeat(&mut self, binding: &Binding, rest: &[Stmt]) {
        let (name, value) = (binding.name, self.source(binding.value));
        let (kind, description, insertion) = if is_guard(binding.value) {
            let release = rest.iter().find(|it| binding.is_released_by(it));
            let release = release.map_or(format!("drop({name});"), |it| self.source(it).into());
            let keyword = if binding.is_mutable { "" } else { "let " };
            let insertion = format!("{release}; {keyword}{name} = {value}; ");
            (Kind::Cut, "is unlocked and locked", insertion)
        } else if !binding.is_mutable && loads(binding.value) {
            (
                Kind::LoadedAgain,
                "is loaded",
                format!("let {name} = {value}; "),
            )
        } else {
            return;
        };
        for statement in binding.later_uses(rest) {
            let (line, at) = (
                statement.span().start().line,
                statement.span().byte_range().start,
            );
            let description = format!("`{name}` {description} again");
            self.add(kind, line, description, (at..at, insertion.clone()));
        }
    }

    fn within(&mut self, when_held: &'static str, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.when_held, when_held);
        visit(self);
        self.when_held = outer;
    }
}

fn when_held(function: &Signature) -> &'static str {
    let ReturnType::Type(_, returned) = &function.output else {
        return GIVE_UP;
    };
    let has_default = |name: &syn::Ident| {
        ["Option", "Vec", "bool", "usize"]
            .iter()
            .any(|it| name == it)
    };
    match &**returned {
        Type::Path(it) if it.path.segments.iter().any(|it| has_default(&it.ident)) => GIVE_UP,
        _ => PANIC,
    }
}

impl<'ast> Visit<'ast> for Finder<'_> {
    fn visit_item_fn(&mut self, function: &'ast syn::ItemFn) {
        // The shim's own `lock` is changed where it is called.
        if function.sig.ident != "lock" {
            self.within(when_held(&function.sig), |it| {
                it.visit_block(&function.block)
            });
        }
    }

    fn visit_impl_item_fn(&mut self, function: &'ast syn::ImplItemFn) {
        self.within(when_held(&function.sig), |it| {
            it.visit_block(&function.block)
        });
    }

    fn visit_block(&mut self, block: &'ast Block) {
        let outer = self.statement_line;
        for (index, statement) in block.stmts.iter().enumerate() {
            self.statement_line = Some(statement.span().start().line);
            if let Some(binding) = Binding::of(statement) {
                self.repeat(&binding, &block.stmts[index + 1..]);
            }
            self.visit_stmt(statement);
        }
        self.statement_line = outer;
    }

    fn visit_expr(&mut self, expression: &'ast Expr) {
        match expression {
            Expr::Closure(it) => return self.within(PANIC, |finder| finder.visit_expr(&it.body)),
            Expr::While(it) => self.run_once(&it.body),
            Expr::Loop(it) => self.run_once(&it.body),
            _ => self.cut_replace(expression),
        }
        if let Some(mutex) = locked_mutex(expression) {
            self.try_lock(expression, mutex);
        }
        visit::visit_expr(self, expression);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutate::mutants::{listing, mutants_of};

    fn mutated(text: &str, kind: Kind) -> Vec<String> {
        let mutants = mutants_of(text).into_iter().filter(|it| it.kind == kind);
        mutants.map(|mutant| mutant.apply_to(text)).collect()
    }

    #[test]
    fn only_the_innermost_loop_around_a_wait_runs_once() {
        let text = "fn f() { loop { while !ready { g = bell.wait(g) } thread::sleep(time); } }";
        assert_eq!(
            mutated(text, Kind::RunOnce),
            [
                "fn f() { loop { while !ready { { g = bell.wait(g) }; break; } thread::sleep(time); } }"
            ]
        );
    }

    #[test]
    fn a_lock_that_is_held_gives_up_where_it_can_and_panics_elsewhere() {
        let text = "fn a() { *lock(&m) = 1; }
            fn b() -> Option<u8> { m.lock().unwrap().pop() }
            fn c() -> Guard { lock(m) }
            fn d() { run(|| lock(m).len()); wrapper.lock().clear(); }
            fn lock(m: &Mutex) { m.lock().unwrap() }";
        let mutated = mutated(text, Kind::Tried);
        let gives_up: Vec<_> = mutated.iter().map(|it| it.contains(GIVE_UP)).collect();
        assert_eq!(gives_up, [true, true, false, false]);
        let first = format!(
            "fn a() {{ *({{ if (&m).try_lock().is_err() {{ {GIVE_UP} }} lock(&m) }}) = 1; }}"
        );
        assert!(mutated[0].starts_with(&first));
    }

    #[test]
    fn a_section_is_cut_between_its_uses_and_is_let_go_in_its_own_way() {
        let text = "fn f() { let mut g = q.lock(); if g.full() { g.pop(); } x.g(); g.push(); g.unlock(); g.h(); }";
        let cut =
            |before: &str| text.replace(before, &format!("g.unlock();; g = q.lock(); {before}"));
        assert_eq!(mutated(text, Kind::Cut), [cut("g.pop"), cut("g.push")]);
    }

    #[test]
    fn a_replace_under_a_lock_becomes_a_take_and_a_store() {
        assert_eq!(
            mutated("fn f() { mem::replace(&mut *lock(m), new) }", Kind::Cut),
            ["fn f() { ({ let old = ::core::mem::take(&mut *lock(m)); *lock(m) = new; old }) }"]
        );
    }

    #[test]
    fn a_value_is_loaded_again_between_its_check_and_its_use() {
        let text = "fn f() { let v = self.load(); v.check()?; go(&v); let w = simd.load(&a); w.a(); w.b(); }";
        let expected = text.replace("go(", "let v = self.load(); go(");
        assert_eq!(mutated(text, Kind::LoadedAgain), [expected]);
    }

    #[test]
    fn an_excuse_covers_one_kind_and_one_cut_or_a_whole_section() {
        let text = "fn f() {
            let mut one = lock(m);
            one.a();
            // Harmless if cut: the two are independent.
            one.b();
            one.c();
            // Harmless if cut: it only counts.
            let mut all = lock(m);
            all.a();
            all.b();
        }";
        insta::assert_snapshot!(listing(text), @"
        2: lock becomes try_lock
        5: `one` is unlocked and locked again (excused)
        6: `one` is unlocked and locked again
        8: lock becomes try_lock
        10: `all` is unlocked and locked again (excused)
        ");
    }
}
