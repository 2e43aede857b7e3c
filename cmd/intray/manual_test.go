//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The manual's commands are typed in order, as a reader would. The two that
// never end get a terminal of their own.
func TestEveryCommandInTheManualWorks(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/cli.md")
	require.NoError(t, err)
	sh, _ := freshShell(t)
	sh = sh.with("PATH=" + filepath.Dir(sh.Path) + ":" + os.Getenv("PATH"))
	workDir, typed := t.TempDir(), 0

	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		for line := range strings.Lines(block[1]) {
			typed++
			switch command, _, _ := strings.Cut(line, " #"); strings.TrimSpace(command) {
			case "intray serve":
				sh.serve()
			case "intray inbox --watch":
				sh.watch()
			default:
				bash := sh.Program
				bash.Path = "bash"
				cmd := bash.Command(sh.patience(), "-e", "-o", "pipefail", "-c", line)
				cmd.Dir = workDir
				out, err := cmd.CombinedOutput()
				require.NoError(t, err, "%s%s", line, out)
			}
		}
	}
	require.Greater(t, typed, 20)
}
