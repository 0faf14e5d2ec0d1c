package protocol

import (
	"bufio"
	"encoding/json"
	"io"
)

// Link is one side's end of the two pipes. A message is a line of JSON. Any
// snapshot in it follows as raw bytes, since in JSON it would take ten times its
// size in memory. Only the first release takes one otherwise: see SkipTo.
type Link struct {
	in  *bufio.Reader
	out io.Writer
}

// NewLink returns a link that reads in and writes out.
func NewLink(in io.Reader, out io.Writer) *Link { return &Link{bufio.NewReader(in), out} }

// Message is a *Hello, a *Request or a *Reply.
type Message interface {
	// snapshot returns the fields for a snapshot's parts and their sizes, or nils.
	snapshot() (parts *[][]byte, sizes *[]int)
}

func (*Hello) snapshot() (*[][]byte, *[]int) { return nil, nil }

func (r *Request) snapshot() (*[][]byte, *[]int) {
	if r.Explore != nil {
		return &r.Explore.Parts, &r.PartSizes
	}
	if r.SkipTo == nil {
		return nil, nil
	}
	return &r.SkipTo.Parts, &r.PartSizes
}

func (r *Reply) snapshot() (*[][]byte, *[]int) {
	if r.Explored != nil {
		return &r.Explored.Parts, &r.PartSizes
	}
	if r.Inspection == nil {
		return nil, nil
	}
	return &r.Inspection.Parts, &r.PartSizes
}

// Send writes a message.
func (l *Link) Send(m Message) error {
	parts, sizes := m.snapshot()
	if parts == nil {
		return json.NewEncoder(l.out).Encode(m)
	}
	*sizes = nil
	for _, part := range *parts {
		*sizes = append(*sizes, len(part))
	}
	err := json.NewEncoder(l.out).Encode(m)
	for i := 0; i < len(*parts) && err == nil; i++ {
		_, err = l.out.Write((*parts)[i])
	}
	return err
}

// Receive reads the next message into m.
func (l *Link) Receive(m Message) error {
	line, err := l.in.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, m)
	}
	parts, sizes := m.snapshot()
	if err != nil || parts == nil {
		return err
	}
	for _, size := range *sizes {
		part := make([]byte, size)
		if _, err := io.ReadFull(l.in, part); err != nil {
			return err
		}
		*parts = append(*parts, part)
	}
	return nil
}
