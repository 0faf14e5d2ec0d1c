"use strict";

const { now, threadId } = require("./lib/clock.js");
const { connect } = require("./lib/link.js");
const { Buttons } = require("./lib/pad.js");
const { serve } = require("./lib/serve.js");

module.exports = { serve, connect, now, threadId, Buttons };
