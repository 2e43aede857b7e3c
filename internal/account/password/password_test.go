package password

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/intray-go/intray/problem"
)

func TestHashIsSaltedAndMatchesOnlyItsPassword(t *testing.T) {
	first, err := Hash(t.Context(), "open sesame")
	require.NoError(t, err)
	second, err := Hash(t.Context(), "open sesame")
	require.NoError(t, err)
	require.NotEqual(t, first, second)
	require.True(t, strings.HasPrefix(first, "$argon2id$v=19$m=19456,t=2,p=1$"), first)

	for text, want := range map[string]bool{"open sesame": true, "Open sesame": false, "opensesame": false, " open sesame \r\n": true} {
		matches, err := Matches(t.Context(), first, text)
		require.NoError(t, err)
		require.Equal(t, want, matches, text)
	}
}

func TestNewPasswordHasLimits(t *testing.T) {
	require.NoError(t, Check(strings.Repeat("🔑", 256)))
	for text, mention := range map[string]string{
		"🔑🔑🔑🔑🔑🔑🔑": "8 to 256", " seven77 ": "white space", strings.Repeat("p", 257): "256", "two\nlines": "line break", "not \xff UTF-8": "UTF-8",
	} {
		require.ErrorContains(t, Check(text), mention)
	}
}

// fill takes all the places in a queue until the test ends.
func fill(t *testing.T, places chan struct{}) {
	for range cap(places) {
		places <- struct{}{}
		t.Cleanup(func() { <-places })
	}
}

func TestWorkWaitsForAPlaceAndIsRefusedPastTheQueue(t *testing.T) {
	fill(t, running)
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	// Even with no hash to compare, so a missing user takes as long as any.
	_, err := Matches(gone, "", "guess")
	require.ErrorIs(t, err, context.Canceled)

	fill(t, admitted)
	_, err = Matches(t.Context(), "", "guess")
	require.Equal(t, "unavailable", problem.Code(err))
}
