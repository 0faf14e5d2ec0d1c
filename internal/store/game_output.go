package store

// GameOutputFile holds what the measured game printed. A result has it only
// if the game printed something.
const GameOutputFile = "game-output.txt"
