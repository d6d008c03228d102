//! The parsed source of a crate, without its test-only code.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, Item, Lit, Meta, Token};

pub(crate) struct SourceFile {
    pub(crate) path: PathBuf,
    /// The names that lead to its module from the crate root.
    pub(crate) module: Vec<String>,
    pub(crate) text: String,
    /// Whatever is under `#[cfg(test)]` has been removed. Spans still point into `text`.
    pub(crate) syntax: syn::File,
}

impl SourceFile {
    pub(crate) fn parse(path: PathBuf, text: String) -> Result<Self> {
        let mut syntax: syn::File = syn::parse_str(&text).map_err(|error| {
            anyhow!("{}:{}: {error}", path.display(), error.span().start().line)
        })?;
        RemoveTestCode.visit_file_mut(&mut syntax);
        Ok(Self {
            path,
            module: Vec::new(),
            text,
            syntax,
        })
    }
}

/// The crate root `root`, and every module that it declares outside test-only code.
pub(crate) fn read_module_tree(root: &Path) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    let mut pending = vec![Module {
        names: Vec::new(),
        file: root.to_owned(),
        directory: root.with_file_name(""),
    }];
    while let Some(module) = pending.pop() {
        let text = std::fs::read_to_string(&module.file)
            .with_context(|| format!("cannot read {}", module.file.display()))?;
        let mut file = SourceFile::parse(module.file.clone(), text)?;
        let own_directory = file.path.with_file_name("");
        find_modules(&file.syntax.items, &own_directory, &module, &mut pending);
        file.module = module.names;
        files.push(file);
    }
    files.sort_by(|left, right| left.path.cmp(&right.path));
    Ok(files)
}

struct Module {
    names: Vec<String>,
    file: PathBuf,
    /// Where its own modules are.
    directory: PathBuf,
}

/// Adds each `mod name;` in `parent`, once for each file that it may be on some platform.
fn find_modules(
    items: &[Item],
    path_attribute_base: &Path,
    parent: &Module,
    found: &mut Vec<Module>,
) {
    for item in items {
        let Item::Mod(module) = item else { continue };
        let name = module.ident.to_string();
        let nested = parent.directory.join(name.trim_start_matches("r#"));
        let child = |file: PathBuf, directory: PathBuf| Module {
            names: [&parent.names[..], std::slice::from_ref(&name)].concat(),
            file,
            directory,
        };
        let paths = Vec::from_iter(
            module
                .attrs
                .iter()
                .filter_map(|it| path_attribute(&it.meta)),
        );
        if let Some((_, items)) = &module.content {
            find_modules(
                items,
                &nested,
                &child(parent.file.clone(), nested.clone()),
                found,
            );
        } else if !paths.is_empty() {
            let files = paths.iter().map(|path| path_attribute_base.join(path));
            found.extend(files.map(|file| child(file.clone(), file.with_file_name(""))));
        } else if nested.join("mod.rs").is_file() {
            found.push(child(nested.join("mod.rs"), nested));
        } else {
            found.push(child(nested.with_extension("rs"), nested));
        }
    }
}

/// The value of `path = ".."`, which may be inside a `cfg_attr`.
fn path_attribute(attribute: &Meta) -> Option<String> {
    if let Meta::List(list) = attribute
        && list.path.is_ident("cfg_attr")
    {
        let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
        return parts.ok()?.iter().skip(1).find_map(path_attribute);
    }
    let Meta::NameValue(pair) = attribute else {
        return None;
    };
    let Expr::Lit(value) = &pair.value else {
        return None;
    };
    let Lit::Str(path) = &value.lit else {
        return None;
    };
    pair.path.is_ident("path").then(|| path.value())
}

struct RemoveTestCode;

impl VisitMut for RemoveTestCode {
    fn visit_file_mut(&mut self, file: &mut syn::File) {
        let is_all_tests = file.attrs.iter().any(is_cfg_test);
        file.items.retain(|item| !is_all_tests && ships(item));
        visit_mut::visit_file_mut(self, file);
    }

    fn visit_item_mod_mut(&mut self, module: &mut syn::ItemMod) {
        if let Some((_, items)) = &mut module.content {
            items.retain(ships);
        }
        visit_mut::visit_item_mod_mut(self, module);
    }

    fn visit_item_impl_mut(&mut self, block: &mut syn::ItemImpl) {
        block.items.retain(ships);
        visit_mut::visit_item_impl_mut(self, block);
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        block.stmts.retain(ships);
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_fields_named_mut(&mut self, fields: &mut syn::FieldsNamed) {
        fields.named = std::mem::take(&mut fields.named)
            .into_iter()
            .filter(ships)
            .collect();
        visit_mut::visit_fields_named_mut(self, fields);
    }

    fn visit_expr_struct_mut(&mut self, literal: &mut syn::ExprStruct) {
        literal.fields = std::mem::take(&mut literal.fields)
            .into_iter()
            .filter(ships)
            .collect();
        visit_mut::visit_expr_struct_mut(self, literal);
    }
}

/// Whether a node of any kind is compiled outside tests, going by its leading attributes.
fn ships(node: &impl ToTokens) -> bool {
    let leading_attributes = |input: ParseStream| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>()?;
        Ok(attributes)
    };
    !leading_attributes
        .parse2(node.to_token_stream())
        .unwrap_or_default()
        .iter()
        .any(is_cfg_test)
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg") && requires_test(&attribute.meta)
}

fn requires_test(condition: &Meta) -> bool {
    match condition {
        Meta::Path(path) => path.is_ident("test") || path.is_ident("doctest"),
        Meta::List(list) if list.path.is_ident("cfg") || list.path.is_ident("all") => list
            .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .is_ok_and(|conditions| conditions.iter().any(requires_test)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::temporary_tree;

    #[test]
    fn the_tree_follows_every_kind_of_module_but_test_only_ones() {
        let root = "mod flat; mod folder; mod inline { mod inner; } #[path = \"x.rs\"] mod moved;
            #[cfg(test)] mod tests; #[cfg(all(unix, test))] mod unix_tests;
            #[cfg(not(test))] mod real; #[cfg(any(test, unix))] mod either;
            #[cfg_attr(unix, path = \"u.rs\")] #[cfg_attr(windows, path = \"w.rs\")] mod system;";
        let tree = temporary_tree(&[
            ("either.rs", ""),
            ("flat/child.rs", ""),
            ("flat.rs", "mod child;"),
            ("folder/child.rs", "#![cfg(test)] mod absent;"),
            ("folder/mod.rs", "mod child;"),
            ("inline/inner.rs", ""),
            ("lib.rs", root),
            ("real.rs", ""),
            ("u.rs", ""),
            ("w.rs", ""),
            ("x.rs", ""),
        ]);
        assert_eq!(
            read_module_tree(&tree.path().join("lib.rs")).unwrap().len(),
            11
        );
    }

    #[test]
    fn a_syntax_error_names_its_line() {
        let error = SourceFile::parse("a.rs".into(), "\nstruct;".into())
            .err()
            .unwrap();
        assert_eq!(error.to_string(), "a.rs:2: expected identifier");
    }
}
