package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

// terminal is a command's standard streams. Results go to out, and remarks
// to err, so that a script can capture a token or a list alone.
type terminal struct {
	in       io.Reader
	out, err io.Writer
}

// say prints a line of the command's result.
func (t terminal) say(format string, args ...any) {
	fmt.Fprintln(t.out, printable(fmt.Sprintf(format, args...)))
}

// remark prints a line that is not part of the result.
func (t terminal) remark(format string, args ...any) {
	fmt.Fprintln(t.err, printable(fmt.Sprintf(format, args...)))
}

// steersTerminal is true of what could move the cursor, start an escape
// sequence or reorder the text around it.
func steersTerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// printable makes anyone's text safe to show on one line, by spelling out such
// characters as \x1b and \n.
func printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if steersTerminal(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// printableLines is printable for text whose line breaks should stay.
func printableLines(text string) []string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = printable(strings.TrimSuffix(line, "\r"))
	}
	return lines
}

// sayJSON prints value as one line of JSON, which is as safe as printable text
// and decodes to the exact value.
func (t terminal) sayJSON(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var safe strings.Builder
	for _, r := range strings.TrimSpace(encoded.String()) {
		if steersTerminal(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := fmt.Fprintln(t.out, safe.String())
	return err
}

// listFlags are the flags of every command that prints a list.
type listFlags struct {
	JSON bool `help:"Print JSON instead of a table."`
}

// printList prints rows as a JSON array, or as a table of their cells.
func printList[T any](t terminal, flags listFlags, rows []T, header []string, cells func(T) []string) error {
	if flags.JSON {
		return t.sayJSON(append([]T{}, rows...))
	}
	table := tabwriter.NewWriter(t.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(header, "\t"))
	for _, row := range rows {
		line := cells(row)
		for i, cell := range line {
			line[i] = printable(cell)
		}
		fmt.Fprintln(table, strings.Join(line, "\t"))
	}
	return table.Flush()
}

// moment shows a time to the minute in the user's zone, and no time as "-".
func moment(at *time.Time) string {
	if at == nil || at.IsZero() {
		return "-"
	}
	return at.Local().Format("2006-01-02 15:04")
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// counted is "1 item" or "3 items".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// complain prints an error, which may quote a user or a server.
func (t terminal) complain(err error) {
	fmt.Fprintln(t.err, "intray:", strings.Join(printableLines(err.Error()), "\n"))
}

// confirm says that a command did its work, unless err says otherwise.
func (t terminal) confirm(err error, format string, args ...any) error {
	if err == nil {
		t.say(format, args...)
	}
	return err
}
