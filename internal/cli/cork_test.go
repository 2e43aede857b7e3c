package cli

import (
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/intray-go/intray/internal/apitest"
)

func TestRepliesOfAnySizeArriveWholeAndInOrderOnOneConnection(t *testing.T) {
	t.Parallel()
	listener, err := listen("LISTEN", "0")
	require.NoError(t, err)
	server := newHTTPServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		_, _ = io.WriteString(w, "<")
		_, _ = w.Write([]byte(strings.Repeat("x", size)))
		_, _ = io.WriteString(w, ">")
	}), patience, slog.Default())
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	client := apitest.NewClient(t, localURL(listener))
	for _, size := range []int{0, corkFrom - 1, corkFrom, 4096, 8192, corkUpTo, corkUpTo + 1, corkFrom} {
		require.Equal(t, "<"+strings.Repeat("x", size)+">", client.Get("/?"+strconv.Itoa(size)).Body)
	}
}
