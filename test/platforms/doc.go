// Package platforms runs the builds for other systems on an x86-64 Linux: the
// Windows build under Wine, and the arm64 Linux build under qemu-user. Its tests
// need the build tag platforms: run make platforms.
package platforms
