// Package load repeats an operation, as fast as it goes or at a set rate, and
// records how long each took. Every run ends by itself.
package load

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// Turn is one performance of an operation.
type Turn struct {
	// Worker numbers the goroutine, from 0. N numbers the turn, over all workers.
	Worker, N int
	// Start and End bound its latency. An operation may move Start past its
	// preparation, and set End before it tidies up.
	Start, End time.Time
}

// Op performs one operation and checks its outcome.
type Op func(*Turn) error

// Plan is a warm-up, which runs to its end, and then a measured time. So all
// the work that falls in the measured time is counted, and no other.
type Plan struct {
	WarmUp, Duration time.Duration
	// Meter reads the processor time spent so far.
	Meter func() CPU
}

// Closed has each worker start its next turn when its last has ended. Each
// takes one measured turn at least.
func (p Plan) Closed(ctx context.Context, workers int, op Op) Result {
	var turns atomic.Int64
	return p.Run(func(d time.Duration) Result {
		end := time.Now().Add(d)
		return together(workers, func(worker int, r *Result) {
			for more := true; more; more = ctx.Err() == nil && time.Now().Before(end) {
				r.take(op, Turn{Worker: worker, N: int(turns.Add(1) - 1), Start: time.Now()})
			}
		})
	})
}

// Run measures a phase that keeps its own count.
func (p Plan) Run(phase func(time.Duration) Result) Result {
	var warm Result
	if p.WarmUp > 0 {
		warm = phase(p.WarmUp)
	}
	before, started := p.Meter(), time.Now()
	r := phase(p.Duration)
	r.Elapsed, r.CPU = cmp.Or(r.Elapsed, time.Since(started)), p.Meter().plus(before, -1)
	r.WarmUps = warm.Done
	r.Fail(warm.Failed, warm.Err)
	return r
}

// Senders is how many turns of a [Pace] can be under way at once.
const Senders = 128

// Pace starts turns on a schedule that a slow server cannot hold back: a turn's
// Start is when it was due, however long it then waits for a sender.
type Pace struct {
	// Rate is turns a second.
	Rate int
	Op   Op

	turns int
}

var errBehind = errors.New("the backlog was not sent a minute after the end")

// For keeps the pace for d, and waits for the turns under way.
func (p *Pace) For(ctx context.Context, d time.Duration) Result {
	first, count, started := p.turns, max(1, int(d.Seconds()*float64(p.Rate))), time.Now()
	p.turns += count
	sleep, stop, err := newAlarm()
	due := make(chan Turn)
	go func() {
		defer close(due)
		for i := 0; i < count && ctx.Err() == nil && err == nil; i++ {
			at := started.Add(time.Duration(i) * time.Second / time.Duration(p.Rate))
			err = sleep(time.Until(at))
			due <- Turn{N: first + i, Start: at}
		}
	}()
	giveUp := started.Add(d + time.Minute)
	all := together(Senders, func(worker int, r *Result) {
		for turn := range due {
			if turn.Worker = worker; time.Now().Before(giveUp) {
				r.take(p.Op, turn)
			} else {
				r.Fail(1, errBehind)
			}
		}
	})
	if err = errors.Join(err, stop()); err != nil {
		all.Fail(1, err)
	}
	return all
}

func together(workers int, work func(worker int, r *Result)) (all Result) {
	results := make([]Result, workers)
	var working sync.WaitGroup
	for worker := range workers {
		working.Go(func() { work(worker, &results[worker]) })
	}
	working.Wait()
	for _, r := range results {
		all.Add(r)
	}
	return all
}

func (r *Result) take(op Op, turn Turn) {
	if err := op(&turn); err != nil {
		r.Fail(1, err)
		return
	}
	if turn.End.IsZero() {
		turn.End = time.Now()
	}
	r.Done++
	r.Latencies = append(r.Latencies, turn.End.Sub(turn.Start))
}
