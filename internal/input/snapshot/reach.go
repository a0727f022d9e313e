package snapshot

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// Any file of a repository may come from a stranger's pull request. So a path
// that is written in a repository, or that passes a link in one, must end in
// that repository, or where the user allows.
// git's own folder is not part of a repository: in CI it holds the job's token.

// ErrOutside is the reason for not reading what a repository names outside itself.
var ErrOutside = errors.New("it lies outside the repository, which needs --allow-path DIR")

// gitName is the name of git's own folder, or of the file that stands for it.
const gitName = ".git"

// reach is how far the paths of a repository may lead.
type reach struct {
	// allowed holds absolute paths.
	allowed  []string
	anywhere bool
	// assumed is a folder that counts as a repository, although git does not know it.
	assumed string
}

// Unconfined returns s with no limit on where a repository's paths lead. Only a flag may ask for that.
func (s *Snapshot) Unconfined() *Snapshot {
	unconfined := *s
	unconfined.reach.anywhere = true
	return &unconfined
}

// AssumeRepository returns s with dir taken for the top of a repository, unless it lies in one already.
func (s *Snapshot) AssumeRepository(dir string) *Snapshot {
	if s.Boundary(dir) != "" {
		return s
	}
	confined := *s
	confined.reach.assumed = dir
	return &confined
}

// Top returns the top of the git working tree that an absolute path lies in, or "". The path need not exist.
func (s *Snapshot) Top(path string) string {
	if !s.isDisk {
		return ""
	}
	return s.tops.Get(path, func() (string, bool) {
		if (disk{}).lstat(Join(path, gitName)).err == nil {
			return path, true
		}
		if above := filepath.Dir(path); above != path {
			return s.Top(above), true
		}
		return "", true
	})
}

// Boundary returns the top of the repository that an absolute path lies in, or "".
// That of the working folder comes first, so its submodules are parts of it.
func (s *Snapshot) Boundary(path string) string {
	if own := s.Top(s.home); Holds(own, path) {
		return own
	}
	top := s.Top(path)
	if top == "" && Holds(s.reach.assumed, path) {
		return s.reach.assumed
	}
	return top
}

// Nearest returns the nearest folder at or above dir that has an entry of some name, or "".
// Above the repository that dir lies in, it looks only in the working folder and where the user allows.
func (s *Snapshot) Nearest(dir, name string) string {
	top := s.Boundary(dir)
	for !s.Exists(dir, name) {
		above := filepath.Dir(dir)
		isOpen := top == "" || Holds(top, above) || Holds(s.home, above) || s.isAllowed(above)
		if dir == above || !isOpen {
			return ""
		}
		dir = above
	}
	return dir
}

// checkReach also refuses a dead end outside, since to tell it from a file would be to read there.
func (s *Snapshot) checkReach(origin string, e Entry) error {
	if s.reach.anywhere || !s.isDisk {
		return nil
	}
	if origin != "" && !s.mayLead(origin, e.Path) {
		return ErrOutside
	}
	for _, link := range e.Links {
		if !s.mayLead(filepath.Dir(link), e.Path) {
			return ErrOutside
		}
	}
	return nil
}

// mayLead reports whether a file or a link in a folder may lead to a path.
func (s *Snapshot) mayLead(dir, path string) bool {
	if isContentOf(dir, path) {
		return true
	}
	top := s.Boundary(dir)
	return top == "" || isContentOf(top, path) || s.isAllowed(path)
}

func (s *Snapshot) isAllowed(path string) bool {
	return slices.ContainsFunc(s.reach.allowed, func(allowed string) bool { return isContentOf(allowed, path) })
}

// isContentOf reports whether a path lies in a folder, and not among git's own files there.
func isContentOf(dir, path string) bool {
	rest, inside := Within(dir, path)
	if !inside {
		return false
	}
	for name := range strings.SplitSeq(rest, string(filepath.Separator)) {
		// Some file systems ignore letter case.
		if strings.EqualFold(name, gitName) {
			return false
		}
	}
	return true
}
