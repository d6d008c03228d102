//! A feature only ever adds, because any crate in a build can turn it on for all the others.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

use super::Finding;

/// Finds each `not(..)` around a feature, unless it is loom's, which needs `--cfg loom` too.
pub(super) fn check(file: &syn::File) -> Vec<Finding> {
    let mut findings = Vec::new();
    scan(file.to_token_stream(), &mut findings);
    findings
}

fn scan(tokens: TokenStream, findings: &mut Vec<Finding>) {
    let mut follows_not = false;
    for token in tokens {
        if let TokenTree::Group(group) = &token {
            let has = |word| mentions(group.stream(), word);
            if follows_not && has("feature") && !has("loom") {
                findings.push(Finding {
                    line: group.span().start().line,
                    message: "a feature takes this away; features may only add".to_owned(),
                });
            }
            scan(group.stream(), findings);
        }
        follows_not = matches!(token, TokenTree::Ident(word) if word == "not");
    }
}

fn mentions(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), word),
        TokenTree::Ident(own) => own == word,
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::lines_found;

    #[test]
    fn only_a_negated_feature_is_found() {
        let text = r#"#[cfg(not(feature = "serde"))] pub fn gone() {}
            #[cfg(all(feature = "serde", not(miri), not(target_feature = "sse2")))] fn added() {}
            #[cfg(not(all(loom, feature = "loom")))] fn real() {}
            fn asks() -> bool { cfg!(not(any(unix, feature = "png"))) }"#;
        assert_eq!(lines_found(text, check), [1, 4]);
    }
}
