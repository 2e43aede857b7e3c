package bus

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzPayloadNeverPanicsAndOursRoundTrips(f *testing.F) {
	for _, payload := range []string{"", "i", "iAAAA", "i====", "cAAAAAAAAAAA=", "i" + "AAAAAAAAAAAAAAAA\nAAAAAAAAAAAAAAAA", "\xff\xfe"} {
		f.Add(payload, uint64(7))
	}
	f.Fuzz(func(t *testing.T, payload string, key uint64) {
		_, keys := decode(payload)
		require.LessOrEqual(t, len(keys)*keySize, len(payload))

		kind, keys := decode(encode(Inbox, Key(key)))
		require.Equal(t, Inbox, kind)
		require.Equal(t, []Key{Key(key)}, keys)
	})
}
