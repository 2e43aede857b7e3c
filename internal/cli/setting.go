package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/intray-go/intray/internal/check"
)

const (
	variablePrefix = "INTRAY_"
	// maxText is far above any secret or body, and keeps a wrong file out of memory.
	maxText = 64 << 10
)

// badSetting blames a setting, such as "PUBLIC_URL", under both of its names.
func badSetting(name string, err error) error {
	return fmt.Errorf("%s%s (--%s): %w", variablePrefix, name, strings.ToLower(strings.ReplaceAll(name, "_", "-")), err)
}

// tidyVariables drops the stray spaces and CRs that files of settings bring
// along, and takes an empty variable as unset, as Compose and systemd mean it.
func tidyVariables() error {
	var errs []error
	for name, value := range intrayVariables {
		if value = strings.TrimSpace(value); value == "" {
			errs = append(errs, os.Unsetenv(name))
		} else {
			errs = append(errs, os.Setenv(name, value))
		}
	}
	return errors.Join(errs...)
}

func intrayVariables(yield func(name, value string) bool) {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, variablePrefix) && !yield(name, value) {
			return
		}
	}
}

// settingNames lists the variable of every setting of every command.
func settingNames(model *kong.Application) []string {
	var names []string
	_ = kong.Visit(model.Node, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok {
			names = append(names, flag.Envs...)
		}
		return next(nil)
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// unknownVariables lists the INTRAY_ variables that no command reads.
func unknownVariables(model *kong.Application) []string {
	known := settingNames(model)
	var unknown []string
	for name := range intrayVariables {
		if !slices.Contains(known, name) {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

// readSecretFiles fills each flag --NAME from the file that --NAME-file names.
func readSecretFiles(flags []*kong.Flag) error {
	for _, secret := range flags {
		at := slices.IndexFunc(flags, func(flag *kong.Flag) bool { return flag.Name == secret.Name+"-file" })
		if at < 0 || flags[at].Target.IsZero() {
			continue
		}
		setting := strings.TrimPrefix(flags[at].Envs[0], variablePrefix)
		if !secret.Target.IsZero() {
			return badSetting(setting, fmt.Errorf("%s is set too; give only one of them", secret.Envs[0]))
		}
		value, err := readSecret(flags[at].Target.String())
		if err != nil {
			return badSetting(setting, err)
		}
		secret.Target.SetString(value)
	}
	return nil
}

// readSecret reads a file of one line, without the white space around it.
func readSecret(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := readText(file)
	switch text = strings.TrimSpace(text); {
	case err != nil:
		return "", fmt.Errorf("%s: %w", path, err)
	case text == "":
		return "", fmt.Errorf("%s is empty", path)
	case strings.ContainsAny(text, "\r\n"):
		return "", fmt.Errorf("%s has several lines, and should hold the value alone", path)
	}
	return text, nil
}

// readText reads UTF-8, or what a byte order mark announces, with "\n" for line breaks.
func readText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxText+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > maxText:
		return "", fmt.Errorf("it is longer than %d KiB", maxText>>10)
	case slices.Contains(text, 0):
		return "", errors.New("it holds a NUL character, so it is not UTF-8 text")
	case !utf8.Valid(text):
		return "", errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), nil
}

// tidyList drops the spaces and empty entries of a list typed as "a, b,".
func tidyList(entries []string) []string {
	var tidy []string
	for _, entry := range entries {
		if entry = strings.TrimSpace(entry); entry != "" {
			tidy = append(tidy, entry)
		}
	}
	return tidy
}

// checkBaseURL accepts the address of a site, which may have a path.
func checkBaseURL(text string) error {
	parsed, ok := check.WebURL(text)
	if !ok || parsed.User != nil || strings.ContainsAny(text, "?#") {
		return errors.New("it must be an address such as https://example.com/intray, with no password, query or fragment")
	}
	return nil
}
