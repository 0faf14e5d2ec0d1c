package link

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

const (
	lengthBytes, headerBytes = 4, 40
	// MaxMessage is the most bytes that a message's records may take.
	MaxMessage = 1 << 30
	// readAhead is a pipe's usual capacity, so that most messages take one read.
	readAhead = 64 << 10
)

// Violation is a message that the protocol does not allow.
type Violation string

func (v Violation) Error() string { return string(v) }

// Violationf formats a Violation.
func Violationf(format string, args ...any) error { return Violation(fmt.Sprintf(format, args...)) }

// Conn is either side's end of the two pipes. Once its buffers have grown, it
// allocates nothing.
type Conn struct {
	// Limit is the longest message that Receive takes.
	Limit int

	in             *bufio.Reader
	out            io.Writer
	sent, received []byte
	records        []Record
}

// NewConn returns a connection that reads in and writes out.
func NewConn(in io.Reader, out io.Writer) *Conn {
	return &Conn{Limit: MaxMessage, in: bufio.NewReaderSize(in, readAhead), out: out}
}

// Send writes a message.
func (c *Conn) Send(records ...Record) error {
	order := binary.LittleEndian
	m := order.AppendUint32(c.sent[:0], 0)
	for _, r := range records {
		m = order.AppendUint32(order.AppendUint32(m, uint32(r.Kind)), uint32(len(r.Data)))
		for _, number := range [...]int64{r.A, r.B, r.C, r.D} {
			m = order.AppendUint64(m, uint64(number))
		}
		m = append(m, r.Data...)
	}
	order.PutUint32(m, uint32(len(m)-lengthBytes))
	c.sent = m
	_, err := c.out.Write(m)
	return err
}

// Receive reads a message, whose records are valid until the next call.
func (c *Conn) Receive() ([]Record, error) {
	order := binary.LittleEndian
	head, err := c.in.Peek(lengthBytes)
	if err != nil {
		return nil, err
	}
	length := int64(order.Uint32(head))
	if length > int64(c.Limit) {
		return nil, Violationf("a message starts with %q, which as a length is over the limit of %s", head, wording.Bytes(int64(c.Limit)))
	}
	size := lengthBytes + int(length)
	c.received = slices.Grow(c.received[:0], size)[:size]
	if _, err := io.ReadFull(c.in, c.received); err != nil {
		return nil, err
	}
	c.records = c.records[:0]
	for rest := c.received[lengthBytes:]; len(rest) > 0; {
		if len(rest) < headerBytes || int64(order.Uint32(rest[4:])) > int64(len(rest)-headerBytes) {
			return nil, Violationf("a message of %d bytes ends inside its record %d", length, len(c.records)+1)
		}
		number := func(i int) int64 { return int64(order.Uint64(rest[8+8*i:])) }
		end := headerBytes + int(order.Uint32(rest[4:]))
		c.records = append(c.records, Record{Kind(order.Uint32(rest)), number(0), number(1), number(2), number(3), rest[headerBytes:end:end]})
		rest = rest[end:]
	}
	return c.records, nil
}

// Texts joins the texts of one record's data.
func Texts(texts ...string) []byte { return []byte(strings.Join(texts, "\x00")) }

// Text returns one of the texts in the record's data, counted from 0, or "".
func (r Record) Text(n int) string {
	if texts := bytes.SplitN(r.Data, []byte{0}, n+2); n < len(texts) {
		return strings.ToValidUTF8(string(texts[n]), "\ufffd")
	}
	return ""
}

// List is Text for a list with commas.
func (r Record) List(n int) (items []string) {
	for item := range strings.SplitSeq(r.Text(n), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
