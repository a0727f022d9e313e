package cli

import (
	"os"
	"strings"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diskpath"
)

// fromRepositoryTop returns the name of a file as GitHub needs it to place an
// annotation: relative to the top of the repository, wherever kply runs. Any
// other name, such as a URL, stays as it is.
func fromRepositoryTop(name string) string {
	files, err := snapshot.Disk(snapshot.Options{})
	if err != nil || name == "" || strings.Contains(name, "://") || strings.HasPrefix(name, "<") {
		return name
	}
	path := files.Abs(name)
	// A job may run above its checkout, and without git the checkout is no repository.
	for _, top := range []string{files.Top(files.Home()), files.Top(path), os.Getenv("GITHUB_WORKSPACE")} {
		if below, inside := diskpath.NameIn(top, path); inside {
			return below
		}
	}
	return name
}
