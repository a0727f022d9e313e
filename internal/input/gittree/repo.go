// Package gittree shows a git working tree as it was at a revision.
//
// It asks git what differs, looks for itself where git has been told not to, and
// takes the rest from the disk. It writes nothing to the repository.
package gittree

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diskpath"
	"github.com/kply/kply/internal/support/git"
)

// Top returns the top folder of the working tree that an absolute path lies in.
// The path need not exist.
func Top(path string) (top string, ok bool) {
	top = diskpath.NearestWith(path, ".git")
	return top, top != ""
}

// IsTop reports whether a folder is the top of a working tree.
func IsTop(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// HasSubmodule reports whether the .gitmodules at top has a submodule at some path.
func HasSubmodule(top, name string) bool {
	text, _ := budget.New(budget.Aside).ReadFile(filepath.Join(top, ".gitmodules")) // Most have none.
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" && strings.Trim(value, " \t\r\n\"") == name {
			return true
		}
	}
	return false
}

// repo is the top folder of a working tree.
type repo string

// command turns off the settings by which git would trust a cache, or less than
// all that the system knows of a file, to say that nothing has changed.
func (r repo) command(stdin string) git.Command {
	return git.Command{Dir: string(r), Stdin: stdin, Config: []string{
		"core.fsmonitor=", "core.untrackedCache=false", "core.trustctime=true", "core.checkStat=default",
	}}
}

func (r repo) git(ctx context.Context, stdin, subcommand string, args ...string) (string, error) {
	return r.command(stdin).Output(ctx, subcommand, args...)
}

func (r repo) list(ctx context.Context, subcommand string, args ...string) ([]string, error) {
	return r.command("").List(ctx, subcommand, args...)
}
