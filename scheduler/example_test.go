package scheduler_test

import (
	"fmt"
	"log"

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
