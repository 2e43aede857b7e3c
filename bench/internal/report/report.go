// Package report prints measurements as Markdown, and keeps count of failures.
package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/intray-go/intray/bench/internal/load"
)

// Report writes finished tables to Out, and each run's figure to Progress.
type Report struct {
	Out, Progress io.Writer

	failed int
}

// Table prints a heading and a table whose first row names the columns.
func (r *Report) Table(heading string, rows [][]string) {
	fmt.Fprintf(r.Out, "\n### %s\n\n", heading)
	for i, row := range rows {
		fmt.Fprintf(r.Out, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(r.Out, "|---%s|\n", strings.Repeat("|--:", len(row)-1))
		}
	}
}

// Say prints a paragraph, with thousands separated.
func (r *Report) Say(format string, args ...any) {
	fmt.Fprintf(r.Out, "\n%s\n", Text(format, args...))
}

// Note shows one run's figure as it comes, and counts its failures.
func (r *Report) Note(what string, s Sample) Sample {
	cpu := s.CPUEach()
	fmt.Fprintf(r.Progress, "%s: %s (CPU µs each: replicas %s, PostgreSQL %s, load %s)\n",
		what, Number(s.Value), micros(cpu.Replicas), micros(cpu.Postgres), micros(cpu.Load))
	if s.Failed > 0 {
		r.failed += s.Failed
		fmt.Fprintf(r.Progress, "  %d failed, one with: %v\n", s.Failed, s.Err)
	}
	return s
}

// Err is not nil if any operation that was noted has failed.
func (r *Report) Err() error {
	if r.failed > 0 {
		return fmt.Errorf("%d operations failed, and the figures count only the others", r.failed)
	}
	return nil
}

// Sample is one run, and the figure that was wanted of it.
type Sample struct {
	Value float64
	load.Result
}

// Series is the samples of one measurement, one for each round.
type Series []Sample

// Columns names the cells of [Series.Cells].
var Columns = []string{"median", "lowest", "highest", "CPU µs each: replicas", "PostgreSQL", "load", "failed"}

// Cells gives the figure, its spread, the processor time and the failures.
func (s Series) Cells() []string {
	values := s.sorted(func(s Sample) float64 { return s.Value })
	return []string{
		Number(s.Median()), Number(values[0]), Number(values[len(values)-1]),
		micros(s.MedianOf(func(s Sample) float64 { return s.CPUEach().Replicas })),
		micros(s.MedianOf(func(s Sample) float64 { return s.CPUEach().Postgres })),
		micros(s.MedianOf(func(s Sample) float64 { return s.CPUEach().Load })),
		Text("%d", s.Failed()),
	}
}

// Median is the middle figure of the rounds, or NaN if there were none.
func (s Series) Median() float64 { return s.MedianOf(func(s Sample) float64 { return s.Value }) }

// MedianOf is Median for another figure of each sample.
func (s Series) MedianOf(figure func(Sample) float64) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	values := s.sorted(figure)
	return (values[(len(s)-1)/2] + values[len(s)/2]) / 2
}

// Failed counts the failures of all rounds.
func (s Series) Failed() (n int) {
	for _, sample := range s {
		n += sample.Failed
	}
	return n
}

func (s Series) sorted(figure func(Sample) float64) (values []float64) {
	for _, sample := range s {
		values = append(values, figure(sample))
	}
	slices.Sort(values)
	return values
}

// Text is fmt.Sprintf with thousands separated.
func Text(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

const absent = "–"

// Number gives three digits or more, and a dash for what was not measured.
func Number(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return absent
	case size >= 100 || size == 0:
		return Text("%.0f", x)
	case size >= 10:
		return Text("%.1f", x)
	}
	return Text("%.2f", x)
}

// Ratio gives a as a multiple of b.
func Ratio(a, b float64) string {
	if ratio := Number(a / b); ratio != absent {
		return ratio + "×"
	}
	return absent
}

func micros(seconds float64) string { return Number(seconds * 1e6) }
