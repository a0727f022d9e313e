package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/kply/kply/internal/input/gittree"
	"github.com/kply/kply/internal/support/diskpath"
)

// fromRepositoryTop returns the name of a file as GitHub needs it to place an
// annotation: relative to the top of the repository, wherever kply runs. Any
// other name, such as a URL, stays as it is.
func fromRepositoryTop(name string) string {
	here, err := diskpath.Real(".")
	if err != nil || name == "" || strings.Contains(name, "://") || strings.HasPrefix(name, "<") {
		return name
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(here, name)
	}
	// A job may run above its checkout, and without git the checkout is no repository.
	ours, _ := gittree.Top(here)
	its, _ := gittree.Top(path)
	for _, top := range []string{ours, its, os.Getenv("GITHUB_WORKSPACE")} {
		if below, inside := diskpath.NameIn(top, path); inside {
			return below
		}
	}
	return name
}
