//! Finds the paths in some syntax: in its imports, in its code, and among the tokens of its macros and attributes.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::UseTree;
use syn::visit::{self, Visit};

pub(super) struct Mention {
    /// It is never empty.
    pub(super) path: Vec<Ident>,
    pub(super) form: Form,
}

pub(super) enum Form {
    Use,
    Import,
    Renamed(Ident),
    Glob,
}

impl Mention {
    pub(super) fn names(&self) -> Vec<String> {
        self.path.iter().map(Ident::to_string).collect()
    }

    /// Whether it is an import under this name.
    pub(super) fn binds(&self, name: &str) -> bool {
        match &self.form {
            Form::Import => self.path.last().is_some_and(|last| last == name),
            Form::Renamed(own) => own == name,
            Form::Use | Form::Glob => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Finder {
    pub(super) mentions: Vec<Mention>,
}

impl Finder {
    fn note(&mut self, path: Vec<Ident>, form: Form) {
        // A lone name in code is a local one, or was imported.
        if path.len() > usize::from(matches!(form, Form::Use)) {
            self.mentions.push(Mention { path, form });
        }
    }

    fn note_import(&mut self, prefix: &[Ident], tree: &UseTree) {
        let extended = |name: &Ident| -> Vec<Ident> {
            let last = (name != "self" || prefix.is_empty()).then_some(name);
            prefix.iter().chain(last).cloned().collect()
        };
        match tree {
            UseTree::Path(path) => self.note_import(&extended(&path.ident), &path.tree),
            UseTree::Name(name) => self.note(extended(&name.ident), Form::Import),
            UseTree::Rename(it) => self.note(extended(&it.ident), Form::Renamed(it.rename.clone())),
            UseTree::Glob(_) => self.note(prefix.to_vec(), Form::Glob),
            UseTree::Group(group) => {
                for item in &group.items {
                    self.note_import(prefix, item);
                }
            }
        }
    }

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
                        self.note_import(&std::mem::take(&mut path), &group);
                    }
                }
                _ => {
                    self.note(std::mem::take(&mut path), Form::Use);
                    match token {
                        TokenTree::Ident(name) => path.push(name),
                        TokenTree::Group(group) => self.scan(group.stream()),
                        _ => {}
                    }
                }
            }
            colons = 0;
        }
        self.note(path, Form::Use);
    }
}

impl<'ast> Visit<'ast> for Finder {
    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        self.note_import(&[], &item.tree);
    }

    fn visit_item_extern_crate(&mut self, item: &'ast syn::ItemExternCrate) {
        if let Some((_, name)) = &item.rename {
            self.note(vec![item.ident.clone()], Form::Renamed(name.clone()));
        }
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        let names = path.segments.iter().map(|segment| segment.ident.clone());
        self.note(names.collect(), Form::Use);
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.visit_path(&call.path);
        self.scan(call.tokens.clone());
    }

    fn visit_meta_list(&mut self, list: &'ast syn::MetaList) {
        self.scan(list.tokens.clone());
    }

    /// `pub(in PATH)` uses nothing.
    fn visit_visibility(&mut self, _: &'ast syn::Visibility) {}
}
