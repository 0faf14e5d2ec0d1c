//! A checksum and a dump for any state that serde can serialise. It needs the `serde` feature.
//!
//! Both go by the values of the fields, so padding plays no part, and neither does the order of a map
//! or of a `HashSet`. Floats are exact. A field marked `#[serde(skip)]` is left out.

mod walk;

use std::fmt::Write;

use serde::Serialize;

use crate::hash::{hash, mix};
use walk::{Fold, Key, Leaf, fold};

/// Hashes the fields, alike in every process.
///
/// # Panics
/// If the state's `Serialize` fails.
pub fn checksum<T: Serialize + ?Sized>(state: &T) -> u64 {
    fold(state)
}

/// Writes a line for each field, such as `players[0].health = 12` or `scores["red"] = 0.25`.
///
/// # Panics
/// If the state's `Serialize` fails.
pub fn dump<T: Serialize + ?Sized>(state: &T) -> String {
    let mut lines = String::new();
    fold::<Tree, T>(state).write(&mut String::new(), &mut lines);
    lines
}

impl Fold for u64 {
    /// The hash of the children that have an order, and the sum of those that have none.
    type Group = (u64, u64);

    #[inline]
    fn leaf(leaf: Leaf) -> u64 {
        match leaf {
            Leaf::Bool(value) => value.into(),
            Leaf::Signed(value) => mix(value as u64, 0) ^ (value >> u64::BITS) as u64,
            Leaf::Unsigned(value) => mix(value as u64, 0) ^ (value >> u64::BITS) as u64,
            Leaf::F32(value) => value.to_bits().into(),
            Leaf::F64(value) => value.to_bits(),
            Leaf::Text(text) | Leaf::Word(text) => hash(text),
        }
    }

    #[inline]
    fn add((ordered, unordered): &mut (u64, u64), key: Key<u64>, child: u64) {
        match key {
            Key::Entry(key) => *unordered = unordered.wrapping_add(mix(mix(0, key), child)),
            _ => *ordered = mix(*ordered, child),
        }
    }

    #[inline]
    fn end((ordered, unordered): (u64, u64)) -> u64 {
        mix(ordered, unordered)
    }
}

/// A value as text.
enum Tree {
    Leaf(String),
    Group(Children),
}

/// Each comes with what it adds to its parent's name.
#[derive(Default)]
struct Children {
    ordered: Vec<(String, Tree)>,
    unordered: Vec<(String, Tree)>,
}

impl Fold for Tree {
    type Group = Children;

    fn leaf(leaf: Leaf) -> Tree {
        Tree::Leaf(match leaf {
            Leaf::Bool(value) => value.to_string(),
            Leaf::Signed(value) => value.to_string(),
            Leaf::Unsigned(value) => value.to_string(),
            Leaf::F32(value) if value.is_nan() => format!("NaN({:#x})", value.to_bits()),
            Leaf::F64(value) if value.is_nan() => format!("NaN({:#x})", value.to_bits()),
            Leaf::F32(value) => format!("{value:?}"),
            Leaf::F64(value) => format!("{value:?}"),
            Leaf::Text(text) => format!("{text:?}"),
            Leaf::Word(word) => word.into(),
        })
    }

    fn add(children: &mut Children, key: Key<Tree>, child: Tree) {
        match key {
            Key::Same => children.ordered.push((String::new(), child)),
            Key::Field(name) => children.ordered.push((format!(".{name}"), child)),
            Key::Index(index) => children.ordered.push((format!("[{index}]"), child)),
            Key::Entry(key) => children.unordered.push((format!("[{}]", key.inline()), child)),
        }
    }

    fn end(mut children: Children) -> Tree {
        children.unordered.sort_by(|a, b| a.0.cmp(&b.0));
        Tree::Group(children)
    }
}

impl Children {
    fn all(&self) -> impl Iterator<Item = &(String, Tree)> {
        self.ordered.iter().chain(&self.unordered)
    }
}

impl Tree {
    /// The leaves on one line, for a map's key.
    fn inline(&self) -> String {
        match self {
            Tree::Leaf(text) => text.clone(),
            Tree::Group(children) => children.all().map(|(_, child)| child.inline()).collect::<Vec<_>>().join(","),
        }
    }

    fn write(&self, name: &mut String, lines: &mut String) {
        match self {
            Tree::Leaf(text) => {
                let name = if name.is_empty() { "state" } else { name.trim_start_matches('.') };
                writeln!(lines, "{name} = {text}").expect("a String takes anything");
            }
            Tree::Group(children) => {
                let length = name.len();
                for (suffix, child) in children.all() {
                    name.push_str(suffix);
                    child.write(name, lines);
                    name.truncate(length);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use serde::Serialize;

    use super::{checksum, dump};

    #[derive(Clone, Serialize)]
    enum Move {
        Idle,
        Walk(i8),
        Jump { height: f32 },
    }

    #[derive(Clone, Serialize)]
    struct State {
        moves: Vec<Move>,
        scores: HashMap<String, u8>,
        cells: HashSet<(u8, u8)>,
        target: Option<Option<u128>>,
        #[serde(skip)]
        sparks: u8,
    }

    fn state() -> State {
        State {
            moves: vec![Move::Idle, Move::Walk(-1), Move::Jump { height: 0.0 }],
            scores: HashMap::from([("red".into(), 1), ("a\nb".into(), 2)]),
            cells: HashSet::from([(3, 4), (1, 2)]),
            target: None,
            sparks: 0,
        }
    }

    #[test]
    fn a_dump_names_every_field() {
        let want = r#"moves[0] = Idle
moves[1] = Walk
moves[1][0] = -1
moves[2] = Jump
moves[2].height = 0.0
moves.len = 3
scores.len = 2
scores["a\nb"] = 2
scores["red"] = 1
cells.len = 2
cells[1,2] = true
cells[3,4] = true
target = None
"#;
        assert_eq!(dump(&state()), want);
    }

    #[test]
    fn the_order_of_maps_and_sets_plays_no_part() {
        let large = || State {
            scores: (0..100).map(|i| (i.to_string(), i)).collect(),
            cells: (0..100).map(|i| (i, i / 2)).collect(),
            ..state()
        };
        let (a, mut b) = (large(), large());
        b.sparks += 1;
        assert!(!a.scores.iter().eq(&b.scores) && !a.cells.iter().eq(&b.cells), "each has a random order of its own");
        assert_eq!((checksum(&a), dump(&a)), (checksum(&b), dump(&b)));
    }

    #[test]
    fn every_change_is_seen() {
        let changes: [fn(&mut State); 11] = [
            |_| {},
            |s| s.moves.swap(0, 1),
            |s| s.moves[1] = Move::Walk(0),
            |s| s.moves[2] = Move::Jump { height: -0.0 },
            |s| s.moves.push(Move::Idle),
            |s| s.scores.values_mut().for_each(|score| *score = 3 - *score),
            |s| s.cells = HashSet::from([(3, 2), (1, 4)]),
            |s| s.cells.clear(),
            |s| s.target = Some(Some(0)),
            |s| s.target = Some(Some(1 << 64)),
            |s| s.target = Some(Some(1)),
        ];
        let states = changes.map(|change| {
            let mut state = state();
            change(&mut state);
            state
        });
        assert_eq!(states.iter().map(checksum).collect::<HashSet<_>>().len(), changes.len());
        assert_eq!(states.iter().map(dump).collect::<HashSet<_>>().len(), changes.len());
        assert_ne!(checksum(&state()), checksum(&State { target: Some(None), ..state() }));
    }
}
