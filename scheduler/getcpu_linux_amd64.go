package scheduler

// Package syscall lacks this number on amd64 alone.
const sysGetcpu = 309
