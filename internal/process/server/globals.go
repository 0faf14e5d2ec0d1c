package server

import (
	"errors"

	"github.com/rbbench/rbbench/internal/process/protocol"
)

func (*server) globals(*protocol.Globals, *protocol.Reply) error { return errors.ErrUnsupported }
