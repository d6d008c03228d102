//! Recognises locks, loads and waits, and the uses of a variable, by their syntax alone.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Pat, Stmt};

/// The arguments of `expression`, if it calls a function with this name.
pub(super) fn arguments_of<'a>(expression: &'a Expr, name: &str) -> Option<Vec<&'a Expr>> {
    let Expr::Call(call) = expression else {
        return None;
    };
    let Expr::Path(function) = &*call.func else {
        return None;
    };
    (function.path.segments.last()?.ident == name).then(|| call.args.iter().collect())
}

/// The receiver of `expression`, if it calls a method with one of these names.
pub(super) fn receiver_of<'a>(expression: &'a Expr, names: &[&str]) -> Option<&'a Expr> {
    let Expr::MethodCall(call) = expression else {
        return None;
    };
    (names.iter().any(|name| call.method == name)).then_some(&call.receiver)
}

/// The mutex in the shims' `lock(mutex)`, or in `mutex.lock().unwrap()` and its like.
pub(super) fn locked_mutex(expression: &Expr) -> Option<&Expr> {
    if let Some([mutex]) = arguments_of(expression, "lock").as_deref() {
        return Some(mutex);
    }
    let result = receiver_of(expression, &["unwrap", "expect", "unwrap_or_else"])?;
    receiver_of(result, &["lock"])
}

/// Whether `expression` is a mutex's guard, or a crate's own wrapper for one.
pub(super) fn is_guard(expression: &Expr) -> bool {
    locked_mutex(expression).is_some() || receiver_of(expression, &["lock"]).is_some()
}

/// Whether `expression` reads shared state: it holds a lock for a moment, or calls `load()` or
/// `load(ORDERING)`. A SIMD `load` takes a reference.
pub(super) fn loads(expression: &Expr) -> bool {
    let is_load = |expression: &Expr| match expression {
        Expr::MethodCall(call) if call.method == "load" => call.args.iter().all(|argument| {
            let orderings = ["Relaxed", "Acquire", "SeqCst"];
            orderings.iter().any(|it| mentions(argument, it))
        }),
        _ => is_guard(expression),
    };
    let mut search = Search::new(is_load);
    search.visit_expr(expression);
    search.is_found
}

/// Whether `body` sleeps until it is woken, other than in a loop of its own.
pub(super) fn waits(body: &Block) -> bool {
    let mut search = Search::new(|expression: &Expr| {
        // The shims' `sleep` takes a condition variable and a guard, and `thread::sleep` only a time.
        arguments_of(expression, "sleep").is_some_and(|arguments| arguments.len() > 1)
            || arguments_of(expression, "park").is_some()
            || arguments_of(expression, "park_timeout").is_some()
            || receiver_of(expression, &["wait", "wait_timeout"]).is_some()
    });
    search.visit_block(body);
    search.is_found
}

/// Looks for an expression that is evaluated once: not in a loop or a closure.
struct Search<F> {
    is_wanted: F,
    is_found: bool,
}

impl<F> Search<F> {
    fn new(is_wanted: F) -> Self {
        Self {
            is_wanted,
            is_found: false,
        }
    }
}

impl<F: Fn(&Expr) -> bool> Visit<'_> for Search<F> {
    fn visit_expr(&mut self, expression: &Expr) {
        use Expr::{Closure, ForLoop, Loop, While};
        self.is_found |= (self.is_wanted)(expression);
        if !matches!(expression, Closure(_) | ForLoop(_) | Loop(_) | While(_)) {
            visit::visit_expr(self, expression);
        }
    }
}

/// A `let` that binds one name.
pub(super) struct Binding<'a> {
    pub(super) name: &'a Ident,
    pub(super) is_mutable: bool,
    pub(super) value: &'a Expr,
}

impl<'a> Binding<'a> {
    pub(super) fn of(statement: &'a Stmt) -> Option<Self> {
        let Stmt::Local(local) = statement else {
            return None;
        };
        let pattern = match &local.pat {
            Pat::Type(typed) => &typed.pat,
            pattern => pattern,
        };
        let Pat::Ident(pattern) = pattern else {
            return None;
        };
        Some(Self {
            name: &pattern.ident,
            is_mutable: pattern.mutability.is_some(),
            value: &local.init.as_ref()?.expr,
        })
    }

    /// Whether `statement` is `drop(name)` or `name.unlock()`.
    pub(super) fn is_released_by(&self, statement: &Stmt) -> bool {
        let Stmt::Expr(expression, _) = statement else {
            return false;
        };
        let dropped = arguments_of(expression, "drop").and_then(|it| it.first().copied());
        let released = dropped.or_else(|| receiver_of(expression, &["unlock"]));
        matches!(released, Some(Expr::Path(path)) if path.path.is_ident(self.name))
    }

    /// The statements among `rest` that use the variable after something else already has. Those
    /// inside the first to use it count too, as the body of an `if` that checks it does.
    pub(super) fn later_uses(&self, rest: &'a [Stmt]) -> Vec<&'a Stmt> {
        let is_in_scope = |statement: &&'a Stmt| {
            !self.is_released_by(statement)
                && Self::of(statement).is_none_or(|other| other.name != self.name)
        };
        let mut uses = Uses {
            binding: self,
            first: None,
            found: Vec::new(),
        };
        for statement in rest.iter().take_while(is_in_scope) {
            uses.visit_stmt(statement);
        }
        uses.found
    }
}

struct Uses<'a, 'b> {
    binding: &'b Binding<'a>,
    /// The offset of the first mention.
    first: Option<usize>,
    found: Vec<&'a Stmt>,
}

impl<'a> Visit<'a> for Uses<'a, '_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let name = self.binding.name.to_string();
        let Some(mention) = first_mention(statement.to_token_stream(), &name) else {
            return;
        };
        if *self.first.get_or_insert(mention) >= statement.span().byte_range().start {
            visit::visit_stmt(self, statement);
        } else if !self.binding.is_released_by(statement) {
            self.found.push(statement);
        }
    }
}

fn mentions(expression: &Expr, name: &str) -> bool {
    first_mention(expression.to_token_stream(), name).is_some()
}

/// The offset of the first `name` that is not a field or a method.
fn first_mention(tokens: TokenStream, name: &str) -> Option<usize> {
    let mut dots = 0;
    tokens.into_iter().find_map(|token| {
        let is_dot = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '.');
        let is_member = dots == 1;
        dots = if is_dot { dots + 1 } else { 0 };
        match token {
            TokenTree::Ident(it) if it == name && !is_member => Some(it.span().byte_range().start),
            TokenTree::Group(group) => first_mention(group.stream(), name),
            _ => None,
        }
    })
}
