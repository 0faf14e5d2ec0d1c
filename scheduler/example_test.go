package scheduler_test

import (
	"fmt"
	"log"
	"time"

	"github.com/rbbench/rbbench/scheduler"
)

func Example() {
	squares := make([]int, 4)
	graph, err := scheduler.Compile([]scheduler.Task{
		{Name: "square", Chunks: len(squares), Run: func(_, chunk int) {
			squares[chunk] = chunk * chunk
		}},
		{Name: "print", After: []string{"square"}, Exclusive: []string{"stdout"}, Run: func(_, _ int) {
			fmt.Println(squares)
		}},
		// It shares a resource with print, so it follows it in every run.
		{Name: "sign off", Exclusive: []string{"stdout"}, Run: func(_, _ int) {
			fmt.Println("done")
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	pool := scheduler.NewPool(scheduler.Options{})
	defer pool.Close()

	spans := make([]scheduler.Span, graph.Len())
	if err := pool.Run(graph, spans); err != nil {
		log.Fatal(err)
	}
	graph.Tune(spans)
	fmt.Println(len(spans), "spans")
	// Output:
	// [0 1 4 9]
	// done
	// 6 spans
}

func ExamplePool_SleepUntil() {
	ticks := 0
	graph, err := scheduler.Compile([]scheduler.Task{{Name: "step", Run: func(_, _ int) { ticks++ }}})
	if err != nil {
		log.Fatal(err)
	}
	pool := scheduler.NewPool(scheduler.Options{})
	defer pool.Close()

	const period = int64(time.Second / 60)
	for deadline := scheduler.Now(); ticks < 3; deadline += period {
		pool.SleepUntil(deadline)
		if err := pool.Run(graph, nil); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(ticks, "ticks")
	// Output: 3 ticks
}
