// Package linktest is the game's side of the program protocol, for tests that have only Go.
package linktest

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/link"
)

// Program serves a workload.
type Program struct {
	Workload game.Workload
	JIT      bool
	// Tamper, if set, changes each message before it is sent.
	Tamper func([]link.Record) []link.Record
}

// The requests are served on the process's first thread, which the ready then need not name.
func init() {
	if os.Getenv(link.RequestsVariable) != "" {
		runtime.LockOSThread()
	}
}

// Serve is Program.Serve with nothing special.
func Serve(w game.Workload) { Program{Workload: w}.Serve() }

// Serve returns at once unless rbbench started this process as a program. Then it serves,
// and exits. Call it on the main goroutine.
func (p Program) Serve() {
	requests, err := os.Open(os.Getenv(link.RequestsVariable))
	if err != nil {
		return
	}
	replies, err := os.OpenFile(os.Getenv(link.RepliesVariable), os.O_WRONLY, 0)
	if err != nil {
		panic(err)
	}
	requests.Fd() // which makes it block, so that no other thread wakes for it
	p.ServeOn(requests, replies)
	os.Exit(0)
}

// ServeOn serves until the requests end.
func (p Program) ServeOn(requests io.Reader, replies io.Writer) {
	conn, s := link.NewConn(requests, replies), &session{workload: p.Workload}
	for message := p.hello(); ; {
		if p.Tamper != nil {
			message = p.Tamper(message)
		}
		if conn.Send(message...) != nil {
			return
		}
		received, err := conn.Receive()
		if err != nil {
			return
		}
		message = s.answer(received)
	}
}

func (p Program) hello() []link.Record {
	w := p.Workload
	message := []link.Record{
		{Kind: link.Hello, A: link.Version, B: int64(os.Getpid()), C: int64(w.Players), D: int64(w.InputSize), Data: link.Texts(w.Name)},
		{Kind: link.About, A: int64(w.Rate * 1000), B: link.FlagIf(link.NoRollback, w.NoRollback) | link.FlagIf(link.HasJIT, p.JIT) | link.FlagIf(link.HasBot, w.Bot != nil), Data: link.Texts(w.Description)},
	}
	for _, c := range w.Controls {
		message = append(message, link.Describing(c))
	}
	for _, param := range w.Params {
		message = append(message, link.Record{
			Kind: link.Param, A: int64(param.Min), B: int64(param.Max), C: link.FlagIf(1, param.Name == w.PlayersParam),
			Data: link.Texts(param.Name, param.Default, param.Description, strings.Join(param.Choices, ",")),
		})
	}
	return message
}

// answer carries out one message.
func (s *session) answer(message []link.Record) (reply []link.Record) {
	s.reply = nil
	defer func() {
		if value := recover(); value != nil {
			s.add(link.Record{Kind: link.Fault, A: 1, Data: link.Texts(fmt.Sprint(value), string(debug.Stack()))})
		}
		reply = slices.Clone(s.reply)
	}()
	for _, r := range message {
		if err := s.carryOut(r); err != nil {
			s.add(link.Record{Kind: link.Fault, Data: link.Texts(err.Error())})
			break
		}
	}
	return nil
}
