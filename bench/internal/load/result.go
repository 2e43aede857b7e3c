package load

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// CPU is processor time in seconds, by who spent it.
type CPU struct{ Replicas, Postgres, Load float64 }

func (c CPU) plus(other CPU, times float64) CPU {
	return CPU{c.Replicas + times*other.Replicas, c.Postgres + times*other.Postgres, c.Load + times*other.Load}
}

// Result is what a run measured after its warm-up.
type Result struct {
	// Done counts the operations that succeeded, and WarmUps those of the warm-up.
	Done, WarmUps int
	// Failed counts the others, in the warm-up too, and Err is why one did.
	Failed int
	Err    error

	Elapsed   time.Duration
	Latencies []time.Duration
	CPU       CPU
}

// Add makes r the result of both runs together.
func (r *Result) Add(other Result) {
	r.Done += other.Done
	r.WarmUps += other.WarmUps
	r.Fail(other.Failed, other.Err)
	r.Elapsed += other.Elapsed
	r.Latencies = append(r.Latencies, other.Latencies...)
	r.CPU = r.CPU.plus(other.CPU, 1)
}

// Fail counts n more failures.
func (r *Result) Fail(n int, err error) {
	if n > 0 {
		r.Failed += n
		r.Err = cmp.Or(r.Err, err)
	}
}

// Rate is successes a second.
func (r Result) Rate() float64 { return float64(r.Done) / r.Elapsed.Seconds() }

// Median is the middle latency, in milliseconds.
func (r Result) Median() float64 { return r.quantile(0.5) }

// P99 is the latency that 99% of the successes kept, in milliseconds.
func (r Result) P99() float64 { return r.quantile(0.99) }

// quantile takes the nearest rank. It is NaN if nothing succeeded.
func (r Result) quantile(q float64) float64 {
	if len(r.Latencies) == 0 {
		return math.NaN()
	}
	slices.Sort(r.Latencies)
	return r.Latencies[int(math.Ceil(q*float64(len(r.Latencies))))-1].Seconds() * 1000
}

// CPUEach is the processor time for one success.
func (r Result) CPUEach() CPU { return CPU{}.plus(r.CPU, 1/float64(r.Done)) }
