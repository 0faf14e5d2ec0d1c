//go:build !windows && !(linux && (amd64 || arm64))

package server

import "github.com/rbbench/rbbench/internal/process/protocol"

func threadVariables(string) uintptr { return 0 }

func movingMemory() []protocol.Mapping { return nil }
