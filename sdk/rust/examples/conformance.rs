//! The game of docs/reference/conformance.md, in each form and with each kind of snapshot:
//!
//!     rbbench conform -- conformance bytes|slots|loop-bytes|loop-slots
#![forbid(unsafe_code)]

use rbbench::{Abilities, About, Effect, Error, Frame, Game, Param, Request, Session, Setup, Snapshots, Task};

#[derive(Clone, Copy, Default, Hash)]
struct State {
    frames: u32,
    sum: u32,
}

struct Conformance<const BYTES: bool> {
    state: State,
    ballast: usize,
    fail: String,
    label: String,
}

impl<const BYTES: bool> Conformance<BYTES> {
    fn encode(&self) -> Vec<u8> {
        [&self.state.frames.to_le_bytes()[..], &self.state.sum.to_le_bytes(), &vec![0; self.ballast]].concat()
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let &[frames, sum] = bytes.as_chunks().0.first_chunk().ok_or("the snapshot is too short")?;
        self.restore(State { frames: u32::from_le_bytes(frames), sum: u32::from_le_bytes(sum) })
    }

    fn restore(&mut self, state: State) -> Result<(), Error> {
        self.state = state;
        if self.fail == "load" { Err("a load failed as asked".into()) } else { Ok(()) }
    }
}

impl<const BYTES: bool> Game for Conformance<BYTES> {
    fn about() -> About {
        About::new("conformance")
            .description("checks the protocol")
            .input_size(3)
            .rate(50.0)
            .players_param(Param::number("players", 2, 1..=4))
            .param(Param::number("ballast", 0, 0..=1 << 24))
            .param(Param::choice("fail", &["no", "start", "step", "load"]))
            .param(Param::text("label", "outer"))
    }

    fn new(setup: &Setup) -> Result<Self, Error> {
        println!("the conformance game has started");
        if setup.get("fail") == "start" {
            return Err("the start failed as asked".into());
        }
        let path_bytes = setup.content.as_ref().map_or(0, |path| path.as_os_str().len());
        let sum = ((setup.seed >> 32) as u32 ^ setup.seed as u32).wrapping_add(path_bytes as u32);
        let (fail, label) = (setup.get("fail").into(), setup.get("label").into());
        Ok(Conformance { state: State { frames: 0, sum }, ballast: setup.number("ballast") as usize, fail, label })
    }

    fn step(&mut self, frame: &Frame) {
        assert!(self.fail != "step" || frame.number != 2, "a step failed as asked");
        let state = &mut self.state;
        frame.zone(&self.label, || {
            frame.zone("inner", || {
                for &byte in (0..frame.players).flat_map(|player| frame.input(player)) {
                    state.sum = state.sum.wrapping_mul(31).wrapping_add(byte.into());
                }
                state.frames += 1;
            })
        });
        frame.fencepost("sum", || u64::from(state.sum) + (1 << 63));
        frame.observe("frame", frame.number as f64 + 0.5);
        let flags = u8::from(frame.resimulating) + 2 * u8::from(frame.confirmed) + 4 * u8::from(frame.verifying);
        frame.observe("flags", flags.into());
        let (id, confirmed_only) = ((frame.number + (1 << 40)) as u64, frame.number % 8 == 0);
        match frame.number.rem_euclid(4) {
            0 => frame.start_effect(&Effect { name: "beep", id, frames: 3, at: [1.0, 2.5, -3.0], confirmed_only }),
            2 => frame.stop_effect("beep", id - 2),
            _ => {}
        }
    }

    fn snapshots() -> Snapshots<Self> {
        if BYTES {
            Snapshots::bytes(|game, out| out.put(&game.encode()), Self::decode)
        } else {
            Snapshots::slots(|game| game.state, |game, state| game.restore(*state).unwrap())
        }
    }

    fn checksum(&self) -> Option<u64> {
        (!BYTES).then(|| rbbench::hash(&self.state))
    }

    fn dump(&self) -> Option<String> {
        Some(format!("frames = {}\nsum = {}\n", self.state.frames, self.state.sum))
    }
}

/// An engine's own loop. Its slots are bytes, or else states that a load takes away, and then it
/// runs its step as a task on another thread.
fn play(session: &mut Session, bytes: bool) -> Result<(), Error> {
    let mut game = Conformance::<true>::new(session.setup())?;
    let (mut buffers, mut states) = (vec![Vec::new(); session.slots()], vec![None; session.slots()]);
    let abilities = Abilities::default().dump();
    session.ready(if bytes { abilities.bytes() } else { abilities.load_uses_slot().tasks([Task::new("job")]) });
    while session.next_tick() {
        while let Some(request) = session.next_request() {
            match request {
                Request::Load { slot, .. } if bytes => game.decode(&buffers[slot])?,
                Request::Load { slot, .. } => game.restore(states[slot].take().ok_or("the slot is used up")?)?,
                Request::Save { slot, size, .. } if bytes => {
                    buffers[slot] = game.encode();
                    size.give(buffers[slot].len());
                }
                Request::Save { slot, .. } => states[slot] = Some(game.state),
                Request::Advance(frame) if bytes => game.step(frame),
                Request::Advance(frame) => std::thread::scope(|jobs| {
                    jobs.spawn(|| frame.task("job", || game.step(frame)));
                }),
                Request::Checksum { slot: Some(slot), answer } => answer.give(rbbench::hash(&states[slot])),
                Request::Dump(answer) => answer.give(&game.dump().unwrap_or_default()),
                Request::Export { slot, answer } => answer.give(&buffers[slot]),
                Request::Import { slot, bytes } => buffers[slot] = bytes.to_vec(),
                _ => {}
            }
        }
    }
    Ok(())
}

fn own_loop(bytes: bool) -> bool {
    let Some(mut session) = Session::connect(&Conformance::<true>::about()) else { return false };
    if let Err(error) = play(&mut session, bytes) {
        session.fail(error);
    }
    true
}

fn main() -> Result<(), Error> {
    let served = match std::env::args().nth(1).as_deref() {
        Some("bytes") => rbbench::serve::<Conformance<true>>(),
        Some("slots") => rbbench::serve::<Conformance<false>>(),
        Some("loop-bytes") => own_loop(true),
        Some("loop-slots") => own_loop(false),
        _ => return Err("want bytes, slots, loop-bytes or loop-slots".into()),
    };
    if !served {
        println!("rbbench did not start this process");
    }
    Ok(())
}
