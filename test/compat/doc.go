// Package compat checks today's tree against the last release, which it builds
// from git: the exported API, stored results, C libraries, and either build as
// the other's base. Its tests need the build tag compat: run make compat.
package compat
