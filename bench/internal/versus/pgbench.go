package versus

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/intray-go/intray/bench/internal/load"
	"github.com/intray-go/intray/bench/internal/product"
	"github.com/intray-go/intray/bench/internal/report"
	"github.com/intray-go/intray/bench/internal/rig"
)

// script is a scenario's work as one plain statement on intray's table, with no
// HTTP, credential or signal. It shows what this machine's PostgreSQL can do.
type script struct {
	clients, users int
	// statement has the user's number in :n.
	statement string
	// itemsEach is how many items each user has beforehand.
	itemsEach int
}

var (
	insert = fmt.Sprintf(`INSERT INTO intray.inbox_item (recipient, source, title, body, link, data) SELECT '%s' || %%s, '%s', '%s', '%s', '%s', '%s'`,
		product.UserPrefix, product.Source, product.Title, product.Body, product.Link, strings.ReplaceAll(product.Data, ":", ": "))

	insertScript = script{clients: senders, users: users, statement: fmt.Sprintf(insert, ":n")}
	pageScript   = script{clients: readers, users: pageOwners, itemsEach: product.PageSize + 1, statement: fmt.Sprintf(`
		SELECT id, source, kind, severity, title, body, link, data, dedupe_key, created_at, read_at, resolved_at, snoozed_until, expires_at
		FROM intray.inbox_item WHERE recipient = '%s' || :n AND expires_at > now() AND snoozed_until IS NULL
		ORDER BY id DESC LIMIT %d`, product.UserPrefix, product.PageSize)}
)

var pgbenchSummary = regexp.MustCompile(`(?s)actually processed: (\d+).*tps = ([\d.]+)`)

func (s *script) run(ctx context.Context, r *rig.Rig, db *rig.Database) (report.Sample, error) {
	owners := r.N(s.users)
	fill := fmt.Sprintf(insert+" FROM generate_series(1, %d) n", fmt.Sprint("n % ", owners), owners*s.itemsEach)
	err := db.Exec(ctx, fill, "VACUUM ANALYZE")
	result := r.Plan().Run(func(d time.Duration) load.Result {
		cmd := exec.CommandContext(ctx, r.Pgbench(), "--no-vacuum", "--protocol=prepared", "--file=-", "--jobs=2",
			fmt.Sprint("--client=", r.N(s.clients)), fmt.Sprint("--time=", math.Ceil(d.Seconds())), db.URL)
		cmd.Env = append(cmd.Environ(), "PGOPTIONS=-c plan_cache_mode=force_generic_plan -c enable_bitmapscan=off")
		cmd.Stdin = strings.NewReader(fmt.Sprintf("\\set n random(0, %d)\n%s;\n", owners-1, s.statement))
		out, failure := cmd.CombinedOutput()
		match := pgbenchSummary.FindStringSubmatch(string(out))
		if failure != nil || match == nil {
			err = cmp.Or(err, fmt.Errorf("pgbench gave no rate (%w):\n%s", failure, out))
			return load.Result{}
		}
		done, _ := strconv.Atoi(match[1])
		rate, _ := strconv.ParseFloat(match[2], 64) // leaves out the time to connect
		return load.Result{Done: done, Elapsed: time.Duration(float64(done) / rate * float64(time.Second))}
	})
	return report.Sample{Value: result.Rate(), Result: result}, err
}
