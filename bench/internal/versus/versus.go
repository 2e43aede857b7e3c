// Package versus has intray and Centrifugo do the same work in turns, with
// PostgreSQL's own rate beside them where pgbench can do it too.
package versus

import (
	"context"
	"fmt"
	"slices"

	"github.com/intray-go/intray/bench/internal/product"
	"github.com/intray-go/intray/bench/internal/report"
	"github.com/intray-go/intray/bench/internal/rig"
	"github.com/intray-go/intray/bench/internal/seed"
)

const (
	ours  = "intray"
	peer  = "centrifugo"
	alone = "pgbench"
)

type scenario struct {
	name string
	// work describes it, given its sizes.
	work     string
	sizes    []int
	run      func(trial, context.Context) (report.Sample, error)
	isRate   bool     // more is better
	database []string // settings
	script   *script  // nil if pgbench cannot do it
}

var scenarios = []scenario{
	{
		name: "posts", work: "posts a second: %d senders, one recipient of %d each", sizes: []int{senders, users},
		run: trial.posts, isRate: true, script: &insertScript,
	},
	{
		name: "slow-commits", work: "posts a second with 2 ms commits: %d senders", sizes: []int{senders},
		run: trial.posts, isRate: true, script: &insertScript, database: rig.SlowCommits,
	},
	{name: "fan-out", work: "one post to %d listening users, until the last hears: median ms", sizes: []int{audience}, run: trial.fanOut},
	{name: "pages", work: "pages of 20 a second: %d readers", sizes: []int{readers}, run: trial.pages, isRate: true, script: &pageScript},
	{name: "frame", work: "post to frame on the other replica, quiet: median ms", run: trial.quiet},
	{name: "busy-frame", work: "post to frame at %d posts a second to %d streams: p99 ms", sizes: []int{busyRate, busyStreams}, run: trial.busy},
	{name: "memory", work: "KB for each of %d idle streams", sizes: []int{users}, run: trial.memory},
}

// Names lists the scenarios.
func Names() (names []string) {
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	return names
}

// contest is one scenario's samples, by product.
type contest struct {
	scenario
	series map[string]report.Series
}

// Run measures those of the named scenarios that are this package's, and prints their tables.
func Run(ctx context.Context, r *rig.Rig, names []string) (err error) {
	var contests []contest
	for _, s := range scenarios {
		if slices.Contains(names, s.name) {
			contests = append(contests, contest{s, map[string]report.Series{}})
		}
	}
	if len(contests) == 0 {
		return nil
	}
	var centrifugo, version string
	if slices.Contains(r.Products, peer) {
		if centrifugo, version, err = product.FindCentrifugo(ctx); err != nil {
			return err
		}
		r.Report.Say("Centrifugo %s.", version)
	}
	order := slices.Clone(r.Products)
	for round := range r.Rounds {
		for _, c := range contests {
			for _, who := range order {
				if who == alone && c.script == nil {
					continue
				}
				what := fmt.Sprintf("round %d, %s, %s", round+1, c.name, who)
				sample, err := c.measure(ctx, r, who, centrifugo)
				if err != nil {
					return fmt.Errorf("%s: %w", what, err)
				}
				c.series[who] = append(c.series[who], r.Report.Note(what, sample))
			}
		}
		slices.Reverse(order) // so that neither always follows the other
	}
	printTables(r, contests)
	return nil
}

// measure gives a product a new database, new replicas and the machine to itself.
func (s scenario) measure(ctx context.Context, r *rig.Rig, who, centrifugo string) (report.Sample, error) {
	create := r.Migrated
	if who == peer {
		create = r.Empty
	}
	db, err := create(ctx, s.database...)
	if err != nil {
		return report.Sample{}, err
	}
	defer db.Close()
	var p product.Product
	if who == peer {
		p, err = product.StartCentrifugo(ctx, r, db, centrifugo)
	} else if err = seed.Users(ctx, db, r.N(users)); err == nil {
		if who == alone {
			return s.script.run(ctx, r, db)
		}
		p, err = product.StartIntray(ctx, r, db)
	}
	if err != nil {
		return report.Sample{}, err
	}
	defer p.Stop()
	return s.run(trial{r, p, p.Replicas(), r.Plan(p.Replicas().PIDs...)}, ctx)
}

func printTables(r *rig.Rig, contests []contest) {
	summary := [][]string{{"work, on two replicas", "intray", "Centrifugo", "intray is better by", "PostgreSQL alone", "failed"}}
	detail := [][]string{append([]string{"scenario"}, report.Columns...)}
	for _, c := range contests {
		var sizes []any
		for _, size := range c.sizes {
			sizes = append(sizes, r.N(size))
		}
		a, b := c.series[ours].Median(), c.series[peer].Median()
		ratio, failed := report.Ratio(b, a), 0
		if c.isRate {
			ratio = report.Ratio(a, b)
		}
		for _, who := range r.Products {
			if series := c.series[who]; series != nil {
				failed += series.Failed()
				detail = append(detail, append([]string{c.name + ", " + who}, series.Cells()...))
			}
		}
		summary = append(summary, []string{
			report.Text(c.work, sizes...), report.Number(a), report.Number(b), ratio, report.Number(c.series[alone].Median()), report.Text("%d", failed),
		})
	}
	r.Report.Table("Side by side", summary)
	r.Report.Table("Spread over the rounds, and processor time", detail)
}
