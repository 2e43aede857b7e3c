package cli

import (
	"context"
	"strings"

	"github.com/intray-go/intray/internal/check"
	"github.com/intray-go/intray/internal/db"
	"github.com/intray-go/intray/internal/source"
)

type sourceCommands struct {
	Add    sourceAdd    `cmd:"" help:"Add a source, and print its token."`
	List   sourceList   `cmd:"" help:"List the sources."`
	Rotate sourceRotate `cmd:"" help:"Print a new token, and end the old one."`
	Remove sourceRemove `cmd:"" help:"Remove a source. What it posted stays."`
}

func (sourceCommands) Help() string {
	return examples(
		"intray source add ci > ci.token",
		"intray source add billing --db-role billing_app",
		"intray source add nightly --unattended")
}

type sourceFlags struct {
	Name string `arg:"" help:"Recipients see it on each item: a letter, then up to 63 of a-z, 0-9 and ._-"`
	databaseSettings
}

func (f sourceFlags) name() source.Name { return source.Name(check.Fold(f.Name)) }

// issued prints a new token, and keeps the local source's where commands find it.
func (f sourceFlags) issued(term terminal, token string, err error) error {
	if err == nil && f.private() && f.name() == localSource {
		err = f.keep(sourceTokenFile, token)
	}
	return term.confirm(err, "%s", token)
}

type sourceAdd struct {
	DBRole     string `name:"db-role" placeholder:"ROLE" help:"Let this PostgreSQL role post as the source, from SQL."`
	Unattended bool   `help:"Let it ask for approval without naming a requester, as a cron job must."`
	sourceFlags
}

func (sourceAdd) Help() string { return sourceCommands{}.Help() }

func (c *sourceAdd) Run(ctx context.Context, term terminal) error {
	return c.withDatabase(ctx, term, func(pool *db.Pool) error {
		token, err := source.Add(ctx, pool, source.Source{Name: c.name(), DBRole: strings.TrimSpace(c.DBRole), Unattended: c.Unattended})
		return c.issued(term, token, err)
	})
}

type sourceList struct {
	listFlags
	databaseSettings
}

func (c *sourceList) Run(ctx context.Context, term terminal) error {
	return c.withDatabase(ctx, term, func(pool *db.Pool) error {
		sources, err := source.List(ctx, pool)
		if err != nil {
			return err
		}
		return printList(term, c.listFlags, sources, []string{"NAME", "DB ROLE", "UNATTENDED", "ADDED"}, func(s source.Source) []string {
			return []string{string(s.Name), s.DBRole, yesOrNo(s.Unattended), moment(&s.CreatedAt)}
		})
	})
}

type sourceRotate struct{ sourceFlags }

func (c *sourceRotate) Run(ctx context.Context, term terminal) error {
	return c.withDatabase(ctx, term, func(pool *db.Pool) error {
		token, err := source.Rotate(ctx, pool, c.name())
		return c.issued(term, token, err)
	})
}

type sourceRemove struct{ sourceFlags }

func (c *sourceRemove) Run(ctx context.Context, term terminal) error {
	return c.withDatabase(ctx, term, func(pool *db.Pool) error {
		return term.confirm(source.Remove(ctx, pool, c.name()), "Removed the source %s.", c.name())
	})
}
