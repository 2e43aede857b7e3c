package load

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// Ledger times posts from when they were due until their user learns of them.
// The zero Ledger is ready to use.
type Ledger struct {
	mu        sync.Mutex
	owed      map[int][]Turn // by user
	latencies []time.Duration
}

var errNeverHeard = errors.New("a post was acknowledged, and its user never heard of it")

// Post returns an operation that enters turn N for user N modulo users, and
// then posts. A post that fails is struck out.
func (l *Ledger) Post(users int, post func(t *Turn, user int) error) Op {
	l.owed = map[int][]Turn{}
	return func(t *Turn) error {
		user := t.N % users
		l.mu.Lock()
		l.owed[user] = append(l.owed[user], *t)
		l.mu.Unlock()
		err := post(t, user)
		if err != nil {
			l.strike(user, func(owed Turn) bool { return owed.N == t.N })
		}
		return err
	}
}

// Heard settles the user's posts up to turn n.
func (l *Ledger) Heard(user, n int) {
	now := time.Now()
	l.strike(user, func(owed Turn) bool {
		if owed.N <= n {
			l.latencies = append(l.latencies, now.Sub(owed.Start))
		}
		return owed.N <= n
	})
}

func (l *Ledger) strike(user int, settled func(Turn) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if rest := slices.DeleteFunc(l.owed[user], settled); len(rest) > 0 {
		l.owed[user] = rest
	} else {
		delete(l.owed, user)
	}
}

// Settle waits for what is still owed, and returns the posts' result with the
// ledger's latencies in place of the replies'. What never came has failed.
func (l *Ledger) Settle(ctx context.Context, patience time.Duration, posts Result) Result {
	for end := time.Now().Add(patience); l.owing() && ctx.Err() == nil && time.Now().Before(end); {
		time.Sleep(time.Millisecond)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, owed := range l.owed {
		posts.Fail(len(owed), errNeverHeard)
	}
	clear(l.owed)
	posts.Latencies, l.latencies = l.latencies, nil
	return posts
}

func (l *Ledger) owing() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.owed) > 0
}
