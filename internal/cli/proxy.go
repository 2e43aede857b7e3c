package cli

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// trustedProxies are the peers whose word on a client's address is taken.
type trustedProxies []netip.Prefix

func parseTrustedProxies(entries []string) (trustedProxies, error) {
	var proxies trustedProxies
	for _, entry := range entries {
		network, err := netip.ParsePrefix(entry)
		if address, addressErr := netip.ParseAddr(entry); addressErr == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q must be an address or a network, such as 127.0.0.1 or 10.0.0.0/8", entry)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

func (p trustedProxies) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(address) })
}

// revealClient sets each request's RemoteAddr to the client behind the proxies.
func (p trustedProxies) revealClient(next http.Handler) http.Handler {
	if len(p) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		revealed := *r
		revealed.RemoteAddr = p.client(r.RemoteAddr, r.Header.Values("X-Forwarded-For"))
		next.ServeHTTP(w, &revealed)
	})
}

// client walks back from the peer for as long as each hop is trusted. Whatever
// is further left in the header, the client could have written itself.
func (p trustedProxies) client(peer string, forwardedFor []string) string {
	nearest, ok := parseHop(peer)
	if !ok || !p.trusts(nearest) {
		return peer
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwardedFor, ","), ",")) {
		earlier, ok := parseHop(hop)
		if !ok {
			break
		}
		if nearest = earlier; !p.trusts(nearest) {
			break
		}
	}
	return netip.AddrPortFrom(nearest, 0).String()
}

// parseHop reads an address, to which some proxies add the port.
func parseHop(hop string) (netip.Addr, bool) {
	hop = strings.TrimSpace(hop)
	address, err := netip.ParseAddr(hop)
	if withPort, portErr := netip.ParseAddrPort(hop); portErr == nil {
		address, err = withPort.Addr(), nil
	}
	return address.Unmap().WithZone(""), err == nil
}
