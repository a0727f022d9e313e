// Package git runs the git program. The user's configuration applies, so
// credentials and filters work as they do on the command line.
package git

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/child"
)

// Command says where and how git runs. The repository is always the one that Dir
// lies in, even when kply is called from a hook of another.
type Command struct {
	Dir string
	// Config holds NAME=VALUE settings that override the user's.
	Config []string
	Stdin  string
	// Offline keeps git from fetching on its own, as it does in a partial clone and for Git LFS.
	// A repository can name its own LFS server.
	Offline bool
}

// Output runs a subcommand and returns what it printed.
func (c Command) Output(ctx context.Context, subcommand string, args ...string) (string, error) {
	out, err := child.Command{
		Label: "git " + subcommand,
		Path:  "git",
		Args:  c.arguments(subcommand, args...),
		Dir:   c.Dir,
		Env:   c.environment(),
		Stdin: []byte(c.Stdin),
	}.Output(ctx)
	return string(out), err
}

// List runs a subcommand that ends each part of its answer with a NUL, as -z asks.
func (c Command) List(ctx context.Context, subcommand string, args ...string) ([]string, error) {
	out, err := c.Output(ctx, subcommand, args...)
	parts := strings.Split(out, "\x00")
	return parts[:len(parts)-1], err
}

func (c Command) arguments(subcommand string, args ...string) []string {
	var config []string
	for _, setting := range c.Config {
		config = append(config, "-c", setting)
	}
	if c.Offline {
		config = append(config, "-c", "lfs.url=file://"+os.DevNull)
	}
	return slices.Concat(config, []string{subcommand}, args)
}

func (c Command) environment() []string {
	// Without optional locks, a command that only reads leaves the index alone.
	environment := append(slices.DeleteFunc(os.Environ(), namesRepository), "GIT_OPTIONAL_LOCKS=0")
	if c.Offline {
		environment = append(environment, "GIT_ALLOW_PROTOCOL=file")
	}
	return environment
}

// namesRepository tells the variables that git sets for its hooks. They hold
// only for the repository and the folder that the hook starts in.
func namesRepository(variable string) bool {
	switch name, _, _ := strings.Cut(variable, "="); name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_PREFIX", "GIT_QUARANTINE_PATH":
		return true
	}
	return false
}
