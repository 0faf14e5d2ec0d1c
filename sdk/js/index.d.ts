/**
 * Serves a game to rbbench, and ends the process when rbbench has done with it.
 *
 * Without rbbench it does nothing and returns false. With rbbench it returns only while
 * an async `create` is under way, and then returns true.
 */
export function serve<Saved, const P extends Params = Params>(
  game: About<P> & (ReadyGame<Saved, P> | GameFactory<Saved, P>),
): boolean;

/**
 * Connects an engine that keeps its own loop and snapshots. Call it before any slow
 * loading. Without rbbench it does nothing and returns null.
 */
export function connect<const P extends Params = Params>(about: About<P>): Link<P> | null;

/**
 * Makes a recorder for a shipped game, which needs no rbbench. It throws only for a wrong option,
 * and touches no file until there is a clip to write. It needs Node 20.19 or 22.12, or a browser.
 */
export function createRecorder(options: RecorderOptions): Recorder;

/** The time for `Frame.reportTask`, in nanoseconds. Any worker may call it. */
export function now(): number;

/** The calling thread's id, for `Frame.reportTask`. It is slow: call it once in a worker. */
export function threadId(): number;

/** The bits of `Pad.buttons`. */
export const Buttons: Readonly<
  Record<"Left" | "Right" | "Down" | "Up" | "Z" | "R" | "L" | "A" | "B" | "X" | "Y" | "Start", number>
>;

/** What rbbench knows of a game before it starts it. */
export interface About<P extends Params = Params> {
  name: string;
  description?: string;
  players: number;
  /** Bytes in one player's input. The default is the built-in pad's 8. */
  inputSize?: number;
  /** Ticks a second. The default is 60. */
  rate?: number;
  /** The game never rolls back in play, as a server does not. */
  noRollback?: boolean;
  /** What `--set name=value` can change. */
  params?: P;
  /** The name of the param that sets the number of players. */
  playersParam?: string;
  /** What a player's input holds, by name, if it is not the built-in pad. */
  controls?: Readonly<Record<string, Control>>;
  /** What `create` returns, or what `Link.ready` is given, has a `bot`. A `bot` that `serve` is given needs no mention. */
  hasBot?: boolean;
}

/** One thing that a player works. Bytes that no control covers stay zero. */
export type Control = ButtonControl | NumberControl | ChoiceControl;

interface ControlBase {
  /** Where it starts in one player's input. */
  byte: number;
  /** The lowest of its bits, counted from that byte's lowest and on into the bytes that follow. */
  bit?: number;
  /** How it is stored, little-endian. Without one, a button is one bit, an axis "i8", and the others "u8". */
  type?: "u8" | "i8" | "u16" | "i16" | "u32" | "i32" | "f32" | "f64";
  /** Packs a whole number into fewer bits than its type has. */
  bits?: number;
  /** Keeps it to the lead-in, as for a Start button that also pauses. */
  menu?: boolean;
}

/** It is 1 while it is held, and otherwise 0. */
interface ButtonControl extends ControlBase {
  kind: "button";
}

interface NumberControl extends ControlBase {
  /** An axis springs back to rest, as a stick does. A range stays where it was left, as a cursor does. */
  kind: "axis" | "range";
  /** With no bounds, a whole number takes every value that fits, a float axis -1 to 1, and a float range 0 to 1. */
  min?: number;
  max?: number;
}

interface ChoiceControl extends ControlBase {
  kind: "choice";
  /** The names of its values, from `min` upwards. */
  choices: readonly string[];
  min?: number;
}

/** Asks a bot for one player's input in one frame. */
export interface Turn {
  readonly frame: number;
  readonly player: number;
  /** From 0 up to 1, in place of `Math.random()`. It is fresh in every turn, and follows from the seed. */
  readonly random: number;
  /** The 64 bits that `random` comes from. */
  readonly random64: bigint;
  /** For the bot to change. It holds play made up from the controls or for the built-in pad, or else zeros. */
  readonly input: Uint8Array;
  /** The same bytes, for numbers wider than one. Give its methods `true`, for little-endian. */
  readonly view: DataView;
}

export type Params = Readonly<Record<string, Param>>;

/** A whole number in a range, one of some words, or free text. */
export type Param =
  | { default: number; min: number; max: number; description?: string }
  | { default: string; choices?: readonly string[]; description?: string };

/** All that may differ between two runs of a game. */
export interface Setup<P extends Params = Params> {
  /** `--seed`, folded into 32 bits: its two halves XORed. */
  readonly seed: number;
  /** `--seed` in full. */
  readonly seed64: bigint;
  readonly players: number;
  /** A checked value for every param. */
  readonly params: { readonly [Name in keyof P]: ValueOf<P[Name]> };
  /** The path given to `--content`, or "". */
  readonly content: string;
  /** How many slots the requests use. They count from 0. */
  readonly slots: number;
  /** `--workers`. */
  readonly workers: number;
}

type ValueOf<P> = P extends { default: number }
  ? number
  : P extends { choices: readonly (infer Choice)[] }
    ? Choice
    : string;

/** Any typed array, a Buffer, a DataView or an ArrayBuffer. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

/** Equal states must give equal values, in every process. Text and bytes are hashed. */
export type Checksum = number | bigint | string | Bytes;

/** What a game of either form may offer. */
export interface Abilities {
  /** Sums up the live gameplay state, in place of a hash of the saved bytes. It is not timed. */
  checksum?(): Checksum;
  /** The live gameplay state, as `name = value` lines or as an object to be written so. */
  dump?(): string | object;
  /** The tasks that `Frame.beginTask` and `Frame.reportTask` name. */
  tasks?: readonly Task[];
  /**
   * Plays in place of made-up inputs, by changing `turn.input`. It may read the live state, which is
   * that before the frame. It plays once, untimed, in a process of its own.
   */
  bot?(turn: Turn): void;
}

export interface Game<Saved = unknown> extends Abilities {
  /** Simulates one frame. */
  step(frame: Frame): void;
  /**
   * Returns the state. Bytes are copied, so they may be a view of the live state. Any other
   * value needs `checksum`, and is kept as it is, so later steps must not change it.
   */
  save(): Saved;
  /** Restores what `save` returned, of the same type. It may keep or change `saved`. */
  load(saved: Saved): void;
  /** Runs the tasks of a frame whose inputs have become final. */
  confirm?(frame: Frame): void;
}

interface ReadyGame<Saved, P extends Params> extends Game<Saved> {
  /** Sets the game up, once, before anything else. It may return a promise. */
  create?(setup: Setup<P>): unknown;
}

interface GameFactory<Saved, P extends Params> {
  /** Makes the game, once. */
  create(setup: Setup<P>): Game<Saved> | PromiseLike<Game<Saved>>;
  step?: never;
}

/** A node of the graph that the engine's own job system runs. */
export interface Task {
  name: string;
  /** The tasks that end before this one begins. */
  after?: readonly string[];
  /** The default is "every-pass". Only such tasks may change gameplay state. */
  when?: "every-pass" | "render-only" | "on-confirm";
}

/** One pass: one simulation of one frame. The object, its inputs and its pads are reused. */
export interface Frame {
  /** The frame being simulated. It counts from 0, unless the match starts from a saved state or a clip. */
  readonly number: number;
  /** The frame has been simulated before. Gameplay must not depend on it. */
  readonly resimulating: boolean;
  /** The frame's inputs are final. Gameplay must not depend on it. */
  readonly confirmed: boolean;
  /** Fenceposts are being compared. It is false in timed runs. */
  readonly verifying: boolean;
  /** A player's input. Players count from 0. */
  input(player: number): Uint8Array;
  /** A player's input, read as the built-in pad. Missing bytes read as 0. */
  pad(player: number): Pad;
  /** Starts a named timing. Zones may nest. */
  beginZone(name: string): void;
  /** Ends the zone that began last. */
  endZone(): void;
  /** Notes a checksum at a named place. A desync is reported at the first that differs. */
  fencepost(name: string, checksum: Checksum): void;
  /** Reports a number. The result keeps its count, total, mean, least and greatest value. */
  observe(name: string, value: number): void;
  /** Asks for an effect. Ask on every pass of the frame that causes it. */
  startEffect(effect: Effect): void;
  /** Stops an effect that an earlier frame started. */
  stopEffect(name: string, id?: number | bigint): void;
  /** Starts timing a declared task on this thread. */
  beginTask(name: string): void;
  endTask(): void;
  /** Reports a task, or a piece of one, that a worker ran: see `now` and `threadId`. */
  reportTask(name: string, began: number, ended: number, thread: number): void;
}

/** The layout of seeded inputs and Slippi recordings. */
export interface Pad {
  /** A sum of `Buttons`. */
  readonly buttons: number;
  /** Sticks go from -128 to 127. Right and up are positive. */
  readonly stickX: number;
  readonly stickY: number;
  readonly cStickX: number;
  readonly cStickY: number;
  /** From 0 to 255. */
  readonly trigger: number;
}

/** Something that players perceive and a rollback cannot take back, such as a sound. */
export interface Effect {
  name: string;
  /** Tells apart effects of one name that can overlap. Draw it from gameplay state. */
  id?: number | bigint;
  /** How long it lasts. The default is until it is stopped. */
  frames?: number;
  /** Where it is: x, y and z. Those left out are 0. */
  at?: ArrayLike<number>;
  /** Holds it back until its frame is confirmed. */
  confirmedOnly?: boolean;
}

/** An engine's connection to rbbench. */
export interface Link<P extends Params = Params> {
  readonly setup: Setup<P>;
  /** Says that the game has loaded. Call it once, before `nextTick`. */
  ready(engine: Engine): void;
  /**
   * Blocks until the next tick, and returns its requests, or null once rbbench has done.
   * Carry out each before taking the next, as that is what is timed. The reply is sent
   * when the loop over them ends.
   */
  nextTick(): Iterable<Request> | null;
  /** Reports an error that the engine caught, and ends the tick. Uncaught ones report themselves. */
  fail(error: unknown): void;
}

/** What an engine offers. It needs `checksum`, or both `exportSlot` and `importSlot`. */
export interface Engine extends Abilities {
  /** Returns the bytes that a slot holds. */
  exportSlot?(slot: number): Bytes;
  /** Makes a slot hold bytes from another process. It may keep them. */
  importSlot?(slot: number, bytes: Uint8Array): void;
  /** A load may use up its slot, so rbbench saves the slot again before it loads it again. */
  loadUsesSlot?: boolean;
}

/** One thing to do. The objects are reused. */
export type Request = LoadRequest | SaveRequest | FrameRequest;

export interface LoadRequest {
  readonly kind: "load";
  readonly slot: number;
  /** The slot holds the state before this frame. */
  readonly frameNumber: number;
}

export interface SaveRequest {
  readonly kind: "save";
  readonly slot: number;
  /** The state is that before this frame. */
  readonly frameNumber: number;
  /** Set it to the snapshot's size in bytes, if that is known. */
  size: number;
}

/** Simulate a frame, or run its "on-confirm" tasks. */
export interface FrameRequest {
  readonly kind: "advance" | "confirm";
  readonly frame: Frame;
}

export interface RecorderOptions {
  players: number;
  /** Bytes in one player's input. */
  inputSize: number;
  /** Where clips go, which Node needs and a browser ignores. It is made if need be. */
  dir?: string;
  /** Gets each clip and a name for its file, which a browser needs and Node ignores. It may be async. */
  onClip?(bytes: ReturnType<Uint8Array["slice"]>, name: string): unknown;
  /** Names the game's build, in at most 256 bytes. */
  build?: string;
  /** Ticks a second. The default is 60. */
  rate?: number;
  /** A longer tick is slow. The default is one period. */
  thresholdMs?: number;
  /** How far back a clip reaches at least, up to 30. The default is 2. It holds one snapshot more than that. */
  seconds?: number;
  /** No more are made once `dir` holds this many, or `onClip` has had them. The default is 10. */
  maxClips?: number;
  /** Returns the time in milliseconds, in place of the system's clock. */
  clock?(): number;
}

/**
 * Writes a clip when a tick is slow or the game desyncs. It starts afresh when the frames jump, as
 * they do for a new match. No call throws, and only `close` waits for the disk.
 */
export interface Recorder {
  /** Starts a tick's time. Call it before the restore. */
  beginTick(): void;
  /**
   * Notes that a frame has just been simulated, resimulated ones too. `inputs` holds each player's
   * in turn, as they were known or predicted.
   */
  pass(frame: number, inputs: Uint8Array): void;
  /** Adds the game's hash of the state after the last pass, so that two peers' clips show where they parted. */
  checksum(sum: number | bigint): void;
  /**
   * Says that no rollback will go behind a frame, and that the game holds the true state before it.
   * Call it in every tick. About once a second it returns true: then pass that state to `snapshot`.
   */
  confirm(frame: number): boolean;
  /**
   * Copies the state that `confirm` asked for: the bytes that the game's `save` or `exportSlot` gives
   * rbbench. The time since `confirm` is left out of the tick's.
   */
  snapshot(state: Bytes): void;
  /** Ends a tick's time, and has a clip written if it was slow. The next slow clip is at least `seconds` later. */
  endTick(): void;
  /**
   * Reports that the state after a frame differs from a peer's. The clip is written once a later
   * frame is confirmed, or by `close`. A match gives one.
   */
  desync(frame: number): void;
  /**
   * Returns the first failure, whether of a write or of a call that was ignored as wrong. In Node it
   * first waits up to 5 s for any clip. In a browser that clip comes later.
   */
  close(): Error | null;
}

export {};
