//! What a game declares, and what rbbench starts it with.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::{Control, Pad};

/// What rbbench must know of a game before it starts one.
#[derive(Clone, Debug)]
#[must_use]
pub struct About {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) players: u32,
    pub(crate) input_size: u32,
    pub(crate) rate: f64,
    pub(crate) no_rollback: bool,
    pub(crate) params: Vec<Param>,
    pub(crate) players_param: Option<String>,
    pub(crate) controls: Vec<Control>,
    pub(crate) has_bot: bool,
}

impl About {
    /// A game of two players with the built-in [`Pad`], at 60 ticks a second.
    pub fn new(name: &str) -> About {
        About {
            name: name.into(),
            description: String::new(),
            players: 2,
            input_size: Pad::SIZE,
            rate: 60.0,
            no_rollback: false,
            params: Vec::new(),
            players_param: None,
            controls: Vec::new(),
            has_bot: false,
        }
    }

    /// Says in a line what the game is.
    pub fn description(self, description: &str) -> About {
        About { description: description.into(), ..self }
    }

    /// Sets the number of players, from 1 to 64.
    pub fn players(self, players: u32) -> About {
        About { players, ..self }
    }

    /// Adds a [`Param::number`] that sets the number of players, in place of [`players`](Self::players).
    pub fn players_param(self, param: Param) -> About {
        // rbbench refuses a param that is no number, and says why.
        let players = param.default.parse().unwrap_or(self.players);
        About { players, players_param: Some(param.name.clone()), ..self }.param(param)
    }

    /// Sets the bytes of one player's input for one frame, for a layout of the game's own.
    pub fn input_size(self, input_size: u32) -> About {
        About { input_size, ..self }
    }

    /// Describes a player's input, if that is not the built-in [`Pad`]. Set its size too.
    pub fn controls(mut self, controls: impl IntoIterator<Item = Control>) -> About {
        self.controls.extend(controls);
        self
    }

    /// Says that a session answers [`Request::Bot`](crate::Request::Bot), and so plays in place of
    /// made-up inputs. A [`Game`](crate::Game) only needs [`Game::bot`](crate::Game::bot).
    pub fn bot(self) -> About {
        About { has_bot: true, ..self }
    }

    /// Sets the ticks in a second, and so the default budget.
    pub fn rate(self, rate: f64) -> About {
        About { rate, ..self }
    }

    /// Says that the game never rolls back in play, as a server does not, so it is timed at depth 0.
    /// Determinism is still checked under rollback.
    pub fn no_rollback(self) -> About {
        About { no_rollback: true, ..self }
    }

    /// Adds something that users change with `--set name=value`.
    pub fn param(mut self, param: Param) -> About {
        self.params.push(param);
        self
    }
}

/// Something that users change with `--set name=value`. rbbench checks the value, and [`Setup`] has it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Param {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) default: String,
    /// With commas between them.
    pub(crate) choices: String,
    pub(crate) range: RangeInclusive<i64>,
}

impl Param {
    /// Free text.
    pub fn text(name: &str, default: &str) -> Param {
        Param { name: name.into(), description: String::new(), default: default.into(), choices: String::new(), range: 0..=0 }
    }

    /// A whole number.
    ///
    /// # Panics
    /// If the range has fewer than two numbers.
    pub fn number(name: &str, default: i64, range: RangeInclusive<i64>) -> Param {
        assert!(range.start() < range.end(), "param {name:?} has the range {range:?}: want a start below its end");
        Param { range, ..Param::text(name, &default.to_string()) }
    }

    /// One of some words, of which the first is the default.
    ///
    /// # Panics
    /// If there are none, or one has a comma.
    pub fn choice(name: &str, choices: &[&str]) -> Param {
        let default = choices.first().unwrap_or_else(|| panic!("param {name:?} has no choices: give it at least one"));
        Param { choices: list(choices), ..Param::text(name, default) }
    }

    /// Says in a line what it changes.
    pub fn description(self, description: &str) -> Param {
        Param { description: description.into(), ..self }
    }
}

/// Joins names as rbbench takes them.
pub(crate) fn list(names: &[&str]) -> String {
    assert!(!names.iter().any(|name| name.contains(',')), "a name in {names:?} has a comma: rename it");
    names.join(",")
}

/// All that may differ between two instances of a game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The only source of randomness that the game may use.
    pub seed: u64,
    /// The number of players.
    pub players: usize,
    /// The path given to `--content`.
    pub content: Option<PathBuf>,
    /// The threads that `--workers` asks a program's job system to use. It is 1 in a library.
    pub workers: usize,
    pub(crate) settings: Vec<(String, String)>,
}

impl Setup {
    /// The value of a param.
    ///
    /// # Panics
    /// If the game's [`About`] has no such param.
    #[track_caller]
    pub fn get(&self, name: &str) -> &str {
        match self.settings.iter().find(|(declared, _)| declared == name) {
            Some((_, value)) => value,
            None => panic!("there is no param {name:?}: declare it with About::param"),
        }
    }

    /// The value of a [`Param::number`].
    ///
    /// # Panics
    /// If the game's [`About`] has no such param, or the value is no whole number.
    #[track_caller]
    pub fn number(&self, name: &str) -> i64 {
        let value = self.get(name);
        let Ok(number) = value.parse() else { panic!("param {name:?} is {value:?}: declare it with Param::number") };
        number
    }
}

/// A node of the graph that the game's own job system runs. [`Frame::task`](crate::Frame::task) reports
/// each run of it, from which rbbench draws lanes and finds the critical path.
#[derive(Clone, Debug)]
#[must_use]
pub struct Task {
    pub(crate) name: String,
    /// With commas between them.
    pub(crate) after: String,
    pub(crate) when: When,
}

/// The numbers are the protocol's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum When {
    EveryPass = 0,
    RenderOnly = 1,
    OnConfirm = 2,
}

impl Task {
    /// A task that runs on every pass. Only these may change gameplay state.
    pub fn new(name: &str) -> Task {
        Task { name: name.into(), after: String::new(), when: When::EveryPass }
    }

    /// Names the tasks that end before this one begins.
    ///
    /// # Panics
    /// If a name has a comma.
    pub fn after(self, tasks: &[&str]) -> Task {
        Task { after: list(tasks), ..self }
    }

    /// Says that the game skips it when resimulating.
    pub fn render_only(self) -> Task {
        Task { when: When::RenderOnly, ..self }
    }

    /// Says that the game runs it once a frame, when that frame's inputs become final.
    pub fn on_confirm(self) -> Task {
        Task { when: When::OnConfirm, ..self }
    }
}
