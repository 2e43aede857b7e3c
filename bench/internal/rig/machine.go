package rig

import (
	"context"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"

	"github.com/prometheus/procfs"

	"github.com/intray-go/intray/bench/internal/load"
)

// cpu reads /proc, so only Linux has figures. A process's time includes that of
// its ended children: PostgreSQL's closed connections, and the load's pgbench.
func (r *Rig) cpu(replicas []int) (spent load.CPU) {
	const ticksPerSecond = 100
	processes, err := procfs.AllProcs()
	if err != nil {
		return load.CPU{Replicas: math.NaN(), Postgres: math.NaN(), Load: math.NaN()}
	}
	for _, process := range processes {
		stat, err := process.Stat()
		seconds := stat.CPUTime() + float64(stat.CUTime+stat.CSTime)/ticksPerSecond
		switch {
		case err != nil: // it has just ended
		case slices.Contains(replicas, stat.PID):
			spent.Replicas += seconds
		case stat.PID == r.postmaster || stat.PPID == r.postmaster:
			spent.Postgres += seconds
		case stat.PID == os.Getpid():
			spent.Load += seconds
		}
	}
	return spent
}

// Resident is the processes' resident memory in bytes, or NaN without /proc.
func Resident(pids ...int) (bytes float64) {
	for _, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return math.NaN()
		}
		status, err := process.NewStatus()
		if err != nil {
			return math.NaN()
		}
		bytes += float64(status.VmRSS)
	}
	return bytes
}

// Describe names the hardware, the versions and the settings that the figures depend on.
func (r *Rig) Describe(ctx context.Context) (string, error) {
	ours, err := r.Program.Run(ctx, "version")
	if err != nil {
		return "", err
	}
	var postgres, settings string
	err = r.admin.QueryRow(ctx, `
		SELECT split_part(current_setting('server_version'), ' ', 1), string_agg(name || '=' || current_setting(name), ', ' ORDER BY name)
		FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') OR source = 'command line' AND name !~ '^(cluster|listen|log|unix)_|^port$'`,
	).Scan(&postgres, &settings)
	return fmt.Sprintf("%s, shared by the replicas, PostgreSQL and the load. %s. PostgreSQL %s with %s.",
		hardware(), ours, postgres, settings), err
}

// hardware leaves out what /proc does not say.
func hardware() string {
	text := fmt.Sprintf("%s/%s with %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	cpuinfo, _ := os.ReadFile("/proc/cpuinfo")
	if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(cpuinfo); model != nil {
		text += fmt.Sprintf(" (%s)", model[1])
	}
	if proc, err := procfs.NewDefaultFS(); err == nil {
		if memory, err := proc.Meminfo(); err == nil {
			text += fmt.Sprintf(" and %.0f GiB", float64(*memory.MemTotalBytes)/(1<<30))
		}
	}
	return text
}
