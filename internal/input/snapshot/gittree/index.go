package gittree

import (
	"context"
	"fmt"
	"strings"
)

// The modes of git's entries, besides that of a plain file.
const (
	modeNone       = "000000"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeTree       = "40000"
	modeSubmodule  = "160000"
)

// entry is a path that git tracks now, or that a commit has.
type entry struct {
	path string
	// id and oldMode are those in the commit, and newMode is the present one.
	id, oldMode, newMode string
	// differs is git's opinion, which may be wrong both ways.
	differs bool
	// assumed and skipped tell that git does not look at the disk for it, because
	// of assume-unchanged and of skip-worktree.
	assumed, skipped bool
}

// entries returns what the index or a commit holds.
func (r *Repository) entries(ctx context.Context, commit string) ([]*entry, error) {
	index, err := r.list(ctx, "ls-files", "-z", "--stage", "-v")
	if err != nil {
		return nil, err
	}
	var all []*entry
	byPath := map[string]*entry{}
	at := func(path string) *entry {
		if byPath[path] == nil {
			byPath[path] = &entry{path: path}
			all = append(all, byPath[path])
		}
		return byPath[path]
	}
	for _, line := range index {
		head, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head)
		if len(fields) < 3 {
			return nil, fmt.Errorf("cannot read the answer of git ls-files: %q", line)
		}
		e, tag := at(path), fields[0]
		e.oldMode, e.newMode, e.id = fields[1], fields[1], fields[2]
		e.assumed, e.skipped = tag == strings.ToLower(tag), strings.EqualFold(tag, "S")
	}
	// Unlike git diff, diff-index never refreshes the index.
	records, err := r.list(ctx, "diff-index", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none", commit, "--")
	if err != nil {
		return nil, err
	}
	for ; len(records) >= 2; records = records[2:] {
		e := at(records[1])
		if _, err := fmt.Sscanf(records[0], ":%s %s %s", &e.oldMode, &e.newMode, &e.id); err != nil {
			return nil, fmt.Errorf("cannot read the answer of git diff-index: %w", err)
		}
		e.differs = true
	}
	return all, nil
}

// isSparse reports whether git itself takes the skipped files off the disk.
func (r *Repository) isSparse(ctx context.Context) (bool, error) {
	answer, err := r.git(ctx, "", "config", "--type=bool", "--default=false", "core.sparseCheckout")
	return answer == "true\n", err
}
