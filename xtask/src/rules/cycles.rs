//! The app's modules form no cycle.
//!
//! Siblings are compared at every depth, each together with all that is inside it. So a module and
//! its own children may use each other. The crate root counts as a sibling of the top modules.

use std::collections::{BTreeMap, BTreeSet};

use syn::Item;
use syn::visit::Visit;

use super::paths::{self, Mention};
use crate::source::SourceFile;

/// The names that lead to a module or an item from the crate root.
type Route = Vec<String>;

/// The crate root, where it is one of a cycle.
const ROOT: &str = "main";

/// Returns one cycle from each group of modules that all reach each other.
pub(super) fn check(files: &[SourceFile]) -> Vec<String> {
    let mut tree = Tree::default();
    for file in files {
        tree.add(file.module.clone(), &file.syntax.items);
    }
    let mut uses = BTreeMap::<Route, BTreeSet<Route>>::new();
    for (user, mentions) in &tree.0 {
        let used = mentions
            .iter()
            .filter_map(|it| tree.home_of(user, &it.names()));
        for (from, to) in used.filter_map(|used| as_siblings(user, &used)) {
            uses.entry(from).or_default().insert(to);
        }
    }

    let (mut violations, mut told) = (Vec::new(), BTreeSet::new());
    for start in uses.keys() {
        let ways = shortest_ways(&uses, start);
        if let Some(cycle) = ways.get(start).filter(|_| !told.contains(start)) {
            let names = Vec::from_iter(cycle.iter().map(|module| module.join("::")));
            violations.push(format!(
                "the app's modules form a cycle, {}; move what they share into one that uses neither",
                names.join(" -> ")
            ));
            let leads_back = |other: &&Route| shortest_ways(&uses, other).contains_key(start);
            told.extend(ways.into_keys().filter(leads_back));
        }
    }
    violations
}

/// The paths that each module mentions.
#[derive(Default)]
struct Tree(BTreeMap<Route, Vec<Mention>>);

impl Tree {
    fn add(&mut self, module: Route, items: &[Item]) {
        let mut finder = paths::Finder::default();
        for item in items {
            match item {
                Item::Mod(inner) => {
                    if let Some((_, items)) = &inner.content {
                        self.add([&module[..], &[inner.ident.to_string()]].concat(), items);
                    }
                }
                _ => finder.visit_item(item),
            }
        }
        self.0.entry(module).or_default().extend(finder.mentions);
    }

    /// The module of this crate that a path in `user` leads into, through any re-exports.
    fn home_of(&self, user: &[String], path: &[String]) -> Option<Route> {
        let mut module = user.to_vec();
        for (index, name) in path.iter().enumerate() {
            let inner = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "self" => {}
                "super" => _ = module.pop(),
                _ if self.0.contains_key(&inner) => module = inner,
                // It is of another crate, or comes from an import that is looked at by itself.
                _ if index == 0 => return None,
                _ => {
                    let mut mentions = self.0.get(&module)?.iter();
                    return match mentions.find(|it| it.binds(name)) {
                        Some(import) if module != user => self.home_of(&module, &import.names()),
                        _ => Some(module),
                    };
                }
            }
        }
        Some(module)
    }
}

/// The two siblings that hold these modules, unless one is inside the other.
fn as_siblings(user: &[String], used: &[String]) -> Option<(Route, Route)> {
    let root = [ROOT.to_owned()];
    let [user, used] = [user, used].map(|it| if it.is_empty() { &root[..] } else { it });
    let depth = user.iter().zip(used).position(|(a, b)| a != b)?;
    Some((user[..=depth].to_vec(), used[..=depth].to_vec()))
}

/// For each module that `start` reaches, the modules on the way there, with both ends.
fn shortest_ways<'a>(
    uses: &'a BTreeMap<Route, BTreeSet<Route>>,
    start: &'a Route,
) -> BTreeMap<&'a Route, Vec<&'a Route>> {
    let mut ways = BTreeMap::new();
    let mut open = std::collections::VecDeque::from([(start, vec![start])]);
    while let Some((module, way)) = open.pop_front() {
        for next in uses.get(module).into_iter().flatten() {
            ways.entry(next).or_insert_with(|| {
                let longer = [&way[..], &[next]].concat();
                open.push_back((next, longer.clone()));
                longer
            });
        }
    }
    ways
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cycles(text: &str) -> Vec<String> {
        let file = SourceFile::parse("main.rs".into(), text.into()).unwrap();
        let cycle = |line: String| line.split([',', ';']).nth(1).unwrap().trim().to_owned();
        check(&[file]).into_iter().map(cycle).collect()
    }

    #[test]
    fn every_way_to_name_a_module_closes_a_cycle() {
        for way_back in [
            "use crate::a::A;",
            "use super::{a::{self as other}};",
            "use crate::a::*;",
            "fn f() { crate::a::f() }",
            "fn f() { vec![crate::a::f()]; }",
            "#[command(after_help = crate::a::TEXT)] struct B;",
            "mod inner { use super::super::a; }",
            "use crate::Renamed;",
        ] {
            let text =
                format!("use a::A as Renamed; mod a {{ use crate::b::B; }} mod b {{ {way_back} }}");
            assert_eq!(cycles(&text), ["a -> b -> a"], "{way_back}");
        }
    }

    #[test]
    fn long_nested_and_separate_cycles_are_each_found_once() {
        let text = "fn main() { d::run() }
            mod a { use crate::b; } mod b { use crate::c; } mod c { use crate::{a, e}; }
            mod d { use crate::main; }
            mod e { use self::x::X; mod x { use super::y; } mod y { use super::X; } }";
        let found = ["a -> b -> c -> a", "d -> main -> d", "e::x -> e::y -> e::x"];
        assert_eq!(cycles(text), found);
    }

    #[test]
    fn children_tests_and_visibilities_close_none() {
        let text = "use a::A;
            mod a { use crate::b; use self::child::C; struct A; mod child { use super::A; } }
            mod b { pub(crate) fn f(a: u8) -> u8 { m!(a) } #[cfg(test)] use crate::a; use other::a::A; }";
        assert_eq!(cycles(text), [""; 0]);
    }
}
