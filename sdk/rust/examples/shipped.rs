//! A GGRS game with a recorder in it. Two peers play over a modelled network.
//!
//! ```sh
//! cargo build --release --features ggrs --example shipped
//! target/release/examples/shipped                                              # a match, with no rbbench
//! rbbench run --inputs clips/slow-36000-* -- target/release/examples/shipped   # what made it stutter
//! ```

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ggrs::{GgrsEvent, GgrsRequest, Message, P2PSession, PlayerType, SessionBuilder, SessionState};
use rbbench::ggrs::{Compare, Recorder, SyncTestSession};
use rbbench::{About, Control, Error, Number, RecorderOptions, Writer};
use serde::{Deserialize, Serialize};

/// The frame, ten minutes in, on which a treasure is buried.
const TREASURE: i32 = 10 * 60 * 60;
const MATCH_FRAMES: i32 = TREASURE + 300;
const WIDTH: f32 = 1920.0;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    cursor: f32,
    dig: bool,
}

#[derive(Clone, Default, Serialize)]
struct State {
    frame: i32,
    places: [f32; 2],
    treasure: f32,
    gold: u32,
}

struct Config;

impl ggrs::Config for Config {
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = State;
    type Address = usize;
}

impl State {
    fn handle(&mut self, request: GgrsRequest<Config>) {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, Some(self.clone()), Some(self.gold.into())),
            GgrsRequest::LoadGameState { cell, .. } => *self = cell.load().expect("the cell was saved"),
            GgrsRequest::AdvanceFrame { inputs } => {
                for (place, (input, _)) in self.places.iter_mut().zip(inputs) {
                    *place += (input.cursor - *place).clamp(-8.0, 8.0);
                    self.gold += u32::from(input.dig && (*place - self.treasure).abs() < WIDTH / 4.0);
                }
                if self.frame == TREASURE {
                    self.bury_treasure();
                }
                self.frame += 1;
            }
        }
    }

    /// The spike: it edges away from the players in tiny steps, where one sum would do.
    #[inline(never)]
    fn bury_treasure(&mut self) {
        let ([a, b], mut steps) = (self.places, 6_000_000);
        while steps > 0 {
            let (from_a, from_b) = (self.treasure - a, self.treasure - b);
            self.treasure += 0.001 * (from_a + from_b) / (1.0 + from_a * from_a + from_b * from_b);
            steps -= 1;
        }
    }
}

// What the recorder and rbbench need: the input and the state as bytes.

fn about() -> About {
    About::new("beach")
        .input_size(5)
        .controls([Control::range("cursor", 0, Number::F32).bounds(0.0, WIDTH), Control::button("dig", 4, 0)])
}

fn write_input(input: &Input, bytes: &mut [u8]) {
    bytes[..4].copy_from_slice(&input.cursor.to_le_bytes());
    bytes[4] = input.dig.into();
}

fn read_input(bytes: &[u8]) -> Input {
    Input { cursor: f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]), dig: bytes[4] != 0 }
}

fn save(state: &State, out: &mut Writer) {
    let State { frame, places: [a, b], treasure, gold } = state;
    out.put([frame.to_le_bytes(), a.to_le_bytes(), b.to_le_bytes(), treasure.to_le_bytes(), gold.to_le_bytes()].as_flattened());
}

fn load(bytes: &[u8]) -> Result<State, Error> {
    let (&[frame, a, b, treasure, gold], []) = bytes.as_chunks() else {
        return Err(format!("the state has {} bytes, and this build's has 20", bytes.len()).into());
    };
    let [a, b, treasure] = [a, b, treasure].map(f32::from_le_bytes);
    Ok(State { frame: i32::from_le_bytes(frame), places: [a, b], treasure, gold: u32::from_le_bytes(gold) })
}

fn main() -> Result<(), Error> {
    let Some(session) = SyncTestSession::<Config>::connect(&about(), read_input, Compare::fields()) else { return play() };
    let (mut session, mut state) = (session.bytes(save, load), State::default());
    loop {
        session.advance_frame()?.into_iter().for_each(|request| state.handle(request));
    }
}

/// One player's end of a match.
struct Peer {
    session: P2PSession<Config>,
    state: State,
    recorder: Recorder<Config>,
    player: usize,
}

impl Peer {
    fn join(player: usize, network: &Arc<Mutex<Network>>, recorder: Recorder<Config>) -> Result<Peer, Error> {
        let session = SessionBuilder::new()
            .with_disconnect_timeout(Duration::from_secs(600))
            .with_desync_detection_mode(ggrs::DesyncDetection::On { interval: 60 })
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(1 - player), 1 - player)?
            .start_p2p_session(Socket { address: player, network: network.clone() })?;
        Ok(Peer { session, state: State::default(), recorder, player })
    }

    fn tick(&mut self) -> Result<(), Error> {
        let Peer { session, state, recorder, player } = self;
        if session.current_state() != SessionState::Running {
            session.poll_remote_clients();
            return Ok(());
        }
        let mood = rbbench::hash(&(*player, session.current_frame() / 20)); // stands in for a person with a mouse
        session.add_local_input(*player, Input { cursor: (mood >> 8 & 0xffff) as f32 / 65536.0 * WIDTH, dig: mood & 1 == 1 })?;

        let requests = session.advance_frame()?;
        recorder.tick(requests, session.confirmed_frame(), |request| state.handle(request));
        for event in session.events() {
            if let GgrsEvent::DesyncDetected { frame, .. } = event {
                recorder.desync(frame);
            }
        }
        Ok(())
    }
}

/// It runs as fast as it can, where a real game would wait for the display.
fn play() -> Result<(), Error> {
    let options = RecorderOptions::new(&about(), "clips").build("beach 1.0");
    let recorder = Recorder::new(options, write_input, save).unwrap_or_default();

    let network = Arc::default();
    let (mut local, mut remote) = (Peer::join(0, &network, recorder)?, Peer::join(1, &network, Recorder::default())?);
    while local.state.frame < MATCH_FRAMES {
        local.tick()?;
        remote.tick()?;
        network.lock().expect("nothing has panicked").tick += 1;
    }
    println!("The match ends with {} gold. Any clips are in clips.", local.state.gold);
    Ok(local.recorder.close()?)
}

/// Brings messages late, in order.
#[derive(Default)]
struct Network {
    tick: u64,
    /// For each address, the messages on their way there, and the tick on which each arrives.
    lines: [VecDeque<(u64, Message)>; 2],
}

struct Socket {
    address: usize,
    network: Arc<Mutex<Network>>,
}

impl ggrs::NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, address: &usize) {
        const DELAY: u64 = 2;
        const JITTER: u64 = 4;
        let Network { tick, lines } = &mut *self.network.lock().expect("nothing has panicked");
        lines[*address].push_back((*tick + DELAY + rbbench::hash(tick) % JITTER, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Network { tick, lines } = &mut *self.network.lock().expect("nothing has panicked");
        let arrived = lines[self.address].iter().take_while(|(arrives, _)| arrives <= tick).count();
        lines[self.address].drain(..arrived).map(|(_, message)| (1 - self.address, message)).collect()
    }
}
