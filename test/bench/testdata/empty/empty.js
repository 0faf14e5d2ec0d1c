// A game that does nothing, to measure the link.
const { serve } = require("../../../../sdk/js");

const state = new Uint8Array(8);
serve({ name: "empty", players: 2, step() {}, save: () => state, load() {} });
