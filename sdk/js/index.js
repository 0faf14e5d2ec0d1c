"use strict";

const { now, threadId } = require("./lib/clock.js");
const { connect } = require("./lib/link.js");
const { Buttons } = require("./lib/pad.js");
const { serve } = require("./lib/serve.js");

/**
 * The recorder is made of ES modules, so that a page can load it with no bundler. Only a game that
 * calls this needs a Node that can `require` those.
 * @type {typeof import("./index.js").createRecorder}
 */
const createRecorder = (options) => require("./lib/folder.mjs").createRecorder(options);

module.exports = { serve, connect, createRecorder, now, threadId, Buttons };
