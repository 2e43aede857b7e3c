package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/intray-go/intray/inbox"
)

func TestWatchShowsEachArrivalAndChangeOnce(t *testing.T) {
	t.Parallel()
	item := func(title string, second int64) inbox.Item {
		return inbox.Item{ID: title, Title: title, CreatedAt: time.Unix(second, 0)}
	}
	old, a, b, late, c := item("old", 1), item("a", 2), item("b", 4), item("late", 3), item("c", 5)
	var shown shownItems
	news := func(items ...inbox.Item) []inbox.Item { return shown.update(items, true) }

	require.Equal(t, []inbox.Item{b, a}, news(b, a))
	require.Equal(t, []inbox.Item{c, late}, news(c, b, late, a), "an item may commit below newer ones")

	b.ReadAt = &c.CreatedAt
	require.Empty(t, news(c, b, late, a), "reading is no news")
	a.ResolvedAt = &c.CreatedAt
	require.Equal(t, []inbox.Item{a}, news(c, b, late, a))
	require.Empty(t, news(b, late, a, old), "a deletion only brings an old item into view")
}
