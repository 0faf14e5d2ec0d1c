//go:build !amd64

package scheduler

import "syscall"

const sysGetcpu = syscall.SYS_GETCPU
