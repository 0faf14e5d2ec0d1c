package server

import (
	"errors"

	"github.com/rbbench/rbbench/internal/process/protocol"
)

func (*server) survey(*protocol.Survey, *protocol.Reply) error { return errors.ErrUnsupported }
