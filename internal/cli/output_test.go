package cli

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/intray-go/intray/inbox"
)

func TestTextThatWouldSteerATerminalIsSpelledOut(t *testing.T) {
	t.Parallel()
	require.Equal(t, `\x1b[2J\r\n\t\u009b\u202e\x7f`, printable("\x1b[2J\r\n\t\u009b\u202e\x7f"))
	require.Equal(t, "Zürich 日本 👩‍💻", printable("Zürich 日本 👩‍💻"))
}

func TestJSONIsSafeToPrintAndDecodesExactly(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + "\u009b\u202e"
		var out bytes.Buffer
		require.NoError(t, terminal{out: &out}.sayJSON(text))

		require.False(t, strings.ContainsFunc(strings.TrimSuffix(out.String(), "\n"), steersTerminal))
		var decoded string
		require.NoError(t, json.Unmarshal(out.Bytes(), &decoded))
		require.Equal(t, text, decoded)
	})
}

func TestNoLineOfABodyCanPassForAnItem(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	sayItem(terminal{out: &out}, inbox.Item{ID: "7", Severity: inbox.Info, Source: "ci", Title: "a\nb", Body: "one\r\n8  forged\rover\n"})
	require.Equal(t, "7  -  unread  info  ci  a\\nb\n    one\n    8  forged\\rover\n", out.String())
}
