package replay_test

import (
	"fmt"
	"log"
	"os"

	"github.com/rbbench/rbbench/replay"
)

func ExampleOpen() {
	r, err := replay.Open("../testdata/recording.csv")
	if err != nil {
		log.Fatal(err)
	}
	s := r.Stats()
	fmt.Println(s.Frames, "frames,", s.Rollbacks, "rollbacks by depth:", s.Depths)
	fmt.Printf("player 1 on frame 24: %x\n", r.Inputs()[24][:r.InputSize])
	// Output:
	// 120 frames, 6 rollbacks by depth: map[1:1 2:1 3:1 4:1 5:1 7:1]
	// player 1 on frame 24: 00017f0000000000
}

func ExampleWriter() {
	w := replay.NewWriter(os.Stdout, replay.WriterOptions{Players: 2, InputSize: 2})
	for _, p := range []replay.Pass{
		{Frame: 0, Inputs: []byte{0, 0, 0, 0}},
		{Frame: 1, Inputs: []byte{1, 0, 0, 0}},
		{Frame: 1, Inputs: []byte{1, 0, 2, 0}}, // player 2's input came late
	} {
		if err := w.Write(p); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// frame,p1,p2
	// 0,0x0000,0x0000
	// 1,0x0100,0x0000
	// 1,0x0100,0x0200
}
