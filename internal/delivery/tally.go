package delivery

import (
	"cmp"
	"context"
	"time"
)

// Tally is how a channel is doing.
type Tally struct {
	Sent, Failed, Abandoned uint64
	Waiting                 int
	OldestWait              time.Duration
}

// Tallies returns the figures of this replica's channels, by name. After an
// error, those that come from the database may be zero.
func (s *Service) Tallies(ctx context.Context) (tallies map[string]Tally, firstErr error) {
	tallies = map[string]Tally{}
	for _, c := range s.couriers {
		waiting, oldest, err := c.outbox.backlog(ctx)
		tallies[c.channel.Name] = Tally{c.sent.Load(), c.failed.Load(), c.abandoned.Load(), waiting, oldest}
		firstErr = cmp.Or(firstErr, err)
	}
	return tallies, firstErr
}
