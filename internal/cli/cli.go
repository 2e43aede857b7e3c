// Package cli is the intray command: flags in, text out. `serve` uses the root
// package as any host would, database commands call the stores, and the rest
// talk to a server through package client.
//
// A command is a struct that kong fills in. Its Run method may take a
// context.Context, which ends on Ctrl-C or SIGTERM, and the terminal. Its Help
// method gives examples.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve   serveCommand   `cmd:"" group:"Running" help:"Run the server."`
	Migrate migrateCommand `cmd:"" group:"Running" help:"Create or upgrade the tables, and exit."`
	Version versionCommand `cmd:"" group:"Running" help:"Print the version."`

	Post     postCommand     `cmd:"" group:"Talking to a server" help:"Post a notice."`
	Resolve  resolveCommand  `cmd:"" group:"Talking to a server" help:"Mark the items of a key as settled."`
	Withdraw withdrawCommand `cmd:"" group:"Talking to a server" help:"Delete the items of a key."`
	Run      runCommand      `cmd:"" group:"Talking to a server" help:"Run a command once it is approved."`
	Inbox    inboxCommands   `cmd:"" group:"Talking to a server" help:"Read, watch and tidy your inbox."`

	User   userCommands   `cmd:"" group:"Working on the database" help:"Manage the built-in users."`
	Role   roleCommands   `cmd:"" group:"Working on the database" help:"Manage named sets of permissions."`
	Grant  grantCommand   `cmd:"" group:"Working on the database" help:"Give a user a role."`
	Revoke revokeCommand  `cmd:"" group:"Working on the database" help:"Take a grant away."`
	Token  tokenCommands  `cmd:"" group:"Working on the database" help:"Manage users' API tokens."`
	Source sourceCommands `cmd:"" group:"Working on the database" help:"Manage who may post."`
	Rule   ruleCommands   `cmd:"" group:"Working on the database" help:"Say what needs approval, and by whom."`
}

const description = `intray gives every user of an application an inbox, a live stream and approvals.

Try it, with no set-up:

  intray serve
  intray post "Build 42 failed" --to admin --link /builds/42
  intray inbox --watch`

const (
	statusFailed exitStatus = 1
	statusUsage  exitStatus = 2
)

// exitStatus is an error that ends the program with that status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command line and returns the exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once. A second SIGTERM must not, since
	// wrappers such as timeout send one to the process and one to its group.
	context.AfterFunc(ctx, stop)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)

	term := terminal{in: os.Stdin, out: os.Stdout, err: os.Stderr}
	parsed, err := parse(args)
	if err != nil {
		term.complain(err)
		if failure, ok := errors.AsType[*kong.ParseError](err); ok && failure.Context != nil {
			term.remark("See: %s --help", commandName(failure.Context))
		}
		return int(statusUsage)
	}
	parsed.BindTo(ctx, (*context.Context)(nil))
	err = parsed.Run(term)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	} else if err != nil {
		term.complain(err)
		return int(statusFailed)
	}
	return 0
}

func newParser() *kong.Kong {
	return kong.Must(&commands{}, kong.Name("intray"), kong.Description(description),
		kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeDuration)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 110}))
}

func parse(args []string) (*kong.Context, error) {
	for _, arg := range args {
		// JSON would swap the bad bytes for U+FFFD, and say nothing.
		if !utf8.ValidString(arg) {
			return nil, fmt.Errorf("the argument %q is not valid UTF-8; convert it first", arg)
		}
	}
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	} else if args[0] == "--version" {
		args = []string{"version"}
	}
	if err := tidyVariables(); err != nil {
		return nil, err
	}
	parsed, err := newParser().Parse(args)
	if err != nil {
		return nil, err
	}
	if err := refuseEmptyScopes(parsed); err != nil {
		return nil, err
	}
	return parsed, readSecretFiles(parsed.Flags())
}

// refuseEmptyScopes keeps an empty variable in a script from meaning every
// cluster, every source, or a request on which its author may vote.
func refuseEmptyScopes(parsed *kong.Context) error {
	for _, step := range parsed.Path {
		if step.Flag == nil || !slices.Contains([]string{"cluster", "source", "requester"}, step.Flag.Name) {
			continue
		}
		if strings.TrimSpace(step.Flag.Target.String()) == "" {
			return fmt.Errorf("--%s is empty: name one, or leave the flag out", step.Flag.Name)
		}
	}
	return nil
}

// commandName is the command as far as it was understood, such as "intray user".
func commandName(parsed *kong.Context) string {
	words := []string{"intray"}
	for _, step := range parsed.Path {
		if step.Command != nil {
			words = append(words, step.Command.Name)
		}
	}
	return strings.Join(words, " ")
}

// examples lays out command lines for a Help method.
func examples(lines ...string) string {
	return "Examples:\n\n  " + strings.Join(lines, "\n  ")
}

type versionCommand struct{}

func (versionCommand) Run(term terminal) error {
	term.say("intray %s (%s, %s/%s)", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}

// version is the tag or commit that Go stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
