package wire

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWrongReplyFailsAndTheConnectionGoesOn(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/busy" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}))
	defer server.Close()
	client := Client{Address: server.Listener.Addr().String()}
	defer client.Close()

	for _, items := range []int{1, 20_000} { // the long reply comes in chunks
		sent := strings.Repeat("item,", items)
		_, err := client.Do(Call{Request("POST /busy", "A: b", sent), "item", items})
		require.ErrorContains(t, err, "status 503")
		_, err = client.Do(Call{Request("POST /", "A: b", sent), "item", items + 1})
		require.ErrorContains(t, err, "times, not")
		body, err := client.Do(Call{Request("POST /", "A: b", sent), "item", items})
		require.NoError(t, err)
		require.Equal(t, sent, string(body))
	}
}
