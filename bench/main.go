// Command bench measures intray on real processes and a durable PostgreSQL,
// beside Centrifugo and pgbench, and prints Markdown. See docs/performance.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/intray-go/intray/bench/internal/report"
	"github.com/intray-go/intray/bench/internal/rig"
	"github.com/intray-go/intray/bench/internal/versus"
	"github.com/intray-go/intray/bench/internal/wide"
)

type command struct {
	rig.Options
	Scenarios []string `arg:"" optional:"" default:"versus" enum:"${names}" help:"Any of: ${names}."`
}

// groups stand for several scenarios. The soak is in neither, for its length.
var groups = map[string][]string{
	"versus": versus.Names(),
	"wide":   slices.DeleteFunc(wide.Names(), func(name string) bool { return name == "soak" }),
}

func scenarioNames() []string {
	return slices.Concat([]string{"versus"}, versus.Names(), []string{"wide"}, wide.Names())
}

func newParser(c *command) *kong.Kong {
	return kong.Must(c, kong.Name("go run ./bench"), kong.Vars{"names": strings.Join(scenarioNames(), ", ")},
		kong.Description("Measures intray. Tables go to standard output, and each run's figure to standard error. "+
			"versus, the default, stands for the scenarios up to wide, and wide for the rest but soak."))
}

func main() {
	var c command
	parser := newParser(&c)
	_, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = c.run(ctx, os.Args[1:], &report.Report{Out: os.Stdout, Progress: os.Stderr})
	stop()
	parser.FatalIfErrorf(err)
}

func (c *command) run(ctx context.Context, args []string, out *report.Report) (err error) {
	var names []string
	for _, name := range c.Scenarios {
		names = append(append(names, name), groups[name]...)
	}
	started := time.Now()
	r, err := rig.Start(ctx, c.Options, out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	machine, err := r.Describe(ctx)
	if err != nil {
		return err
	}
	out.Say("`%s` on %s", strings.Join(append([]string{"go run ./bench"}, args...), " "), machine)
	out.Say("Rounds: %d, each of %s after a warm-up of %s.", c.Rounds, c.Duration, c.WarmUp)
	if err := versus.Run(ctx, r, names); err != nil {
		return err
	}
	if err := wide.Run(ctx, r, names); err != nil {
		return err
	}
	fmt.Fprintln(out.Progress, "took", time.Since(started).Round(time.Second))
	return errors.Join(ctx.Err(), out.Err())
}
