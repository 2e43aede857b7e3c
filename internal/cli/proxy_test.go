package cli

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	t.Parallel()
	proxies, err := parseTrustedProxies([]string{"10.0.0.0/8", "::1"})
	require.NoError(t, err)
	for name, c := range map[string]struct {
		peer         string
		forwardedFor []string
		client       string
	}{
		"a stranger's header":     {"192.0.2.1:9", []string{"198.51.100.1"}, "192.0.2.1:9"},
		"one proxy":               {"10.0.0.1:9", []string{"192.0.2.1"}, "192.0.2.1:0"},
		"two proxies":             {"[::1]:9", []string{"192.0.2.1", "10.0.0.2"}, "192.0.2.1:0"},
		"a hop the client wrote":  {"10.0.0.1:9", []string{"198.51.100.1, 192.0.2.1"}, "192.0.2.1:0"},
		"a port, and IPv4 mapped": {"[::ffff:10.0.0.1]:9", []string{"[2001:db8::1]:443"}, "[2001:db8::1]:0"},
		"no address":              {"10.0.0.1:9", []string{"192.0.2.1, unknown"}, "10.0.0.1:0"},
		"no header":               {"10.0.0.1:9", nil, "10.0.0.1:0"},
	} {
		require.Equal(t, c.client, proxies.client(c.peer, c.forwardedFor), name)
	}
}

func FuzzClientNeverChoosesItsOwnAddress(f *testing.F) {
	f.Add("198.51.100.1, 10.0.0.9")
	f.Add(",,[::1")
	proxies := trustedProxies{netip.MustParsePrefix("10.0.0.0/8")}
	f.Fuzz(func(t *testing.T, sent string) {
		require.Equal(t, "192.0.2.1:0", proxies.client("10.0.0.1:9", []string{sent + ", 192.0.2.1"}))
	})
}
