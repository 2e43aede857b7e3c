package load

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWarmUpIsLeftOutButItsFailuresAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refused := errors.New("refused")
		plan := Plan{WarmUp: time.Second, Duration: 2 * time.Second, Meter: func() CPU { return CPU{} }}
		r := plan.Closed(t.Context(), 4, func(turn *Turn) error {
			time.Sleep(10 * time.Millisecond)
			if turn.N == 0 {
				return refused
			}
			return nil
		})
		require.Equal(t, []int{399, 800, 1}, []int{r.WarmUps, r.Done, r.Failed})
		require.ErrorIs(t, r.Err, refused)
		require.InDelta(t, 400, r.Rate(), 0.001)
		require.InDelta(t, 10, r.Median(), 0.001)
	})
}

func TestAStallCountsAgainstEveryTurnThatFellDueInIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resumes := time.Now().Add(time.Second)
		pace := Pace{Rate: 1000, Op: func(*Turn) error {
			time.Sleep(time.Until(resumes))
			return nil
		}}
		r := pace.For(t.Context(), time.Second)
		require.Equal(t, 1000, r.Done)
		require.InDelta(t, 500, r.Median(), 0.001)
		require.InDelta(t, 990, r.P99(), 0.001)
	})
}

func TestAPostThatIsNeverHeardHasFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ledger Ledger
		pace := Pace{Rate: 10, Op: ledger.Post(5, func(turn *Turn, user int) error {
			if time.Sleep(7 * time.Millisecond); user != 3 {
				ledger.Heard(user, turn.N)
			}
			return nil
		})}
		r := ledger.Settle(t.Context(), time.Second, pace.For(t.Context(), time.Second))
		require.Equal(t, 2, r.Failed)
		require.ErrorIs(t, r.Err, errNeverHeard)
		require.Len(t, r.Latencies, 8)
		require.InDelta(t, 7, r.P99(), 0.001)
	})
}
