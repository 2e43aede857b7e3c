package account_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/intray-go/intray/internal/dbtest"
	"github.com/intray-go/intray/internal/installed"
	"github.com/intray-go/intray/internal/manual"
	"github.com/intray-go/intray/internal/replica"
)

func TestSamplesInTheManualWork(t *testing.T) {
	t.Parallel()
	installed.Program(t, "curl")
	installed.Program(t, "node")
	samples := func(language string) string { return strings.Join(manual.Samples(t, "docs/accounts.md", language), "") }
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "sign.mjs"), []byte(samples("js")), 0o600))
	program, err := replica.Build(t.Context(), dir)
	require.NoError(t, err)
	program = program.With("INTRAY_DATABASE_URL="+dbtest.New(t).URL, "INTRAY_JWT_SECRET="+jwtSecret)
	server, err := program.Serve(t.Context())
	require.NoError(t, err)
	defer server.Kill()

	shell := exec.CommandContext(t.Context(), "sh", "-euc", samples("sh"))
	shell.Dir = dir
	shell.Env = slices.Concat(os.Environ(), program.Env,
		[]string{"INTRAY_URL=" + server.URL, "NO_PROXY=*", "PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH")})
	out, err := shell.CombinedOutput()
	require.NoError(t, err, string(out))
	for _, printed := range []string{
		"/sign-in#code=",
		`"grants":[{"role":"approver","clusterId":"prod"}],"canVote":false`,
		`"name":"Bob Ito","email":"","grants":[],"canVote":true`,
		`"name":"Bob Ito","email":"","enabled":true,"grants":[{"role":"viewer","clusterId":"prod"}]`,
	} {
		require.Contains(t, string(out), printed)
	}
}
