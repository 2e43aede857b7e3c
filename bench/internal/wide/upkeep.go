package wide

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/intray-go/intray/bench/internal/load"
	"github.com/intray-go/intray/bench/internal/product"
	"github.com/intray-go/intray/bench/internal/report"
	"github.com/intray-go/intray/bench/internal/rig"
	"github.com/intray-go/intray/bench/internal/seed"
	"github.com/intray-go/intray/bench/internal/wire"
)

const (
	steadyUsers = 1_000
	steadyRate  = 2_000 // requests a second
	expiredRows = 1_000_000
	// A purge that takes longer is an error.
	purgePatience = 10 * time.Minute
	soakParts     = 10
)

// steady is a load far below the limit. Half of it posts one key again to a
// user, so that the table keeps its size, and half fetches a page.
func (s *site) steady(ctx context.Context, r *rig.Rig, people int) func(time.Duration) load.Result {
	pace := load.Pace{Rate: r.N(steadyRate), Op: s.Cycle(2*people, func(i int) wire.Call {
		if i < people {
			return s.PostTitled(product.Title, "alert", i)
		}
		return s.Page(i - people)
	})}
	return func(d time.Duration) load.Result { return pace.For(ctx, d) }
}

func steadyHeading(r *rig.Rig, when string) string {
	return report.Text("%d requests a second, half re-posts and half pages, %s", r.N(steadyRate), when)
}

// purge compares the steady load while the replicas purge expired items with
// the same load afterwards. The purge starts with the replicas, so its first
// items go during the warm-up.
func purge(ctx context.Context, r *rig.Rig) error {
	people := r.N(steadyUsers)
	table := seed.Table{Slots: people, Stride: people, Expired: r.N(expiredRows)}
	s, err := startFresh(ctx, r, people, table.Load)
	if err != nil {
		return err
	}
	defer s.close()
	started, steady, plan := time.Now(), s.steady(ctx, r, people), s.plan

	var during load.Result
	for left := 1; left > 0; plan.WarmUp = 0 {
		if time.Since(started) > purgePatience {
			return fmt.Errorf("expired items are left after %s", purgePatience)
		}
		during.Add(plan.Run(steady))
		left, err = s.DB.Count(ctx, "SELECT count(*) FROM (SELECT FROM intray.inbox_item WHERE expires_at <= now() ORDER BY expires_at DESC LIMIT 1) one")
		if err != nil {
			return err
		}
	}
	took := time.Since(started)
	if err := s.DB.Exec(ctx, "VACUUM ANALYZE"); err != nil {
		return err
	}
	s.HangUp()
	plan = s.plan
	plan.Duration *= time.Duration(r.Rounds)
	usual := plan.Run(steady)

	rows := [][]string{append([]string{"when"}, runColumns...)}
	for i, result := range []load.Result{during, usual} {
		when := []string{"during the purge", "afterwards"}[i]
		r.Report.Note(when+", p99 ms", report.Sample{Value: result.P99(), Result: result})
		rows = append(rows, append([]string{when}, runCells(result)...))
	}
	r.Report.Table(steadyHeading(r, report.Text("while %d items are purged", table.Expired)), rows)
	r.Report.Say("The purge was over within %s, and p99 was %s its usual value.", took.Round(time.Second), report.Ratio(during.P99(), usual.P99()))
	return nil
}

// soak keeps the steady load up, and shows whether time, memory or the table creep.
func soak(ctx context.Context, r *rig.Rig) error {
	people := r.N(steadyUsers)
	s, err := startFresh(ctx, r, people, seed.Table{Slots: people, Stride: people}.Load)
	if err != nil {
		return err
	}
	defer s.close()
	steady, plan := s.steady(ctx, r, people), s.plan
	plan.Duration = r.Soak / soakParts

	rows := [][]string{slices.Concat([]string{"until", "replicas' memory MB", "table and indexes MB"}, runColumns)}
	for part := range soakParts {
		result := plan.Run(steady)
		plan.WarmUp = 0
		bytes, err := s.DB.Count(ctx, "SELECT pg_total_relation_size('intray.inbox_item')")
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		until := (time.Duration(part+1) * plan.Duration).String()
		r.Report.Note("soak until "+until+", p99 ms", report.Sample{Value: result.P99(), Result: result})
		sizes := []string{until, report.Number(rig.Resident(s.PIDs...) / 1e6), report.Number(float64(bytes) / 1e6)}
		rows = append(rows, append(sizes, runCells(result)...))
	}
	r.Report.Table(steadyHeading(r, "for "+r.Soak.String()), rows)
	return nil
}
