package fetch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/versions"
)

const tagPrefix = "refs/tags/"

// refs maps the full names of a server's refs to their commits.
type refs map[string]string

// listRefs asks the server for the refs that match one of the patterns, or with none for all.
func (c *clone) listRefs(ctx context.Context, options []string, patterns ...string) (refs, error) {
	listing, err := c.run(ctx, "ls-remote", slices.Concat(options, []string{"--", c.repo.CloneURL}, patterns)...)
	listed := refs{}
	for line := range strings.Lines(listing) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		// The commit of an annotated tag follows the tag itself, and replaces it.
		if lock.IsCommit(id) {
			listed[strings.TrimSuffix(name, "^{}")] = id
		}
	}
	return listed, err
}

// commitOf tries a short name in the order in which git fetch does. It returns "" if no ref has it.
func (r refs) commitOf(name string) string {
	for _, prefix := range []string{"", "refs/", tagPrefix, "refs/heads/"} {
		if commit := r[prefix+name]; commit != "" {
			return commit
		}
	}
	return ""
}

func (r refs) tags() (tags []string) {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if tag, isTag := strings.CutPrefix(name, tagPrefix); isTag {
			tags = append(tags, tag)
		}
	}
	return tags
}

// askForCommit finds the commit that the ref names now, unless only a fetch can tell.
// It asks even for a full id, to see that the server answers this reader.
func (c *clone) askForCommit(ctx context.Context) error {
	if c.pin.Semver != "" {
		return nil // chooseTag has asked.
	}
	ref := c.repo.Ref
	listed, err := c.listRefs(ctx, nil, ref, ref+"^{}")
	if lock.IsCommit(ref) {
		listed[ref] = strings.ToLower(ref)
	}
	c.useCommit(listed.commitOf(ref))
	return err
}

func (c *clone) useCommit(commit string) {
	c.pin.Commit = commit
	c.contentID = commit
}

// chooseTag asks the server for the highest tag in the range.
func (c *clone) chooseTag(ctx context.Context) error {
	listed, err := c.listRefs(ctx, []string{"--tags", "--heads"})
	if err != nil {
		return err
	}
	tags := listed.tags()
	wanted := c.pin.Semver
	highest, err := c.rules.Highest(tags, wanted)
	if c.rules == versions.ArgoCD && errors.Is(err, versions.ErrNoMatch) && listed.commitOf(wanted) != "" {
		// It is a branch with a name such as 1.x.
		c.useCommit(listed.commitOf(wanted))
		return nil
	}
	if err != nil {
		return err
	}

	commit := listed[tagPrefix+highest[0]]
	isTie := c.rules == versions.Flux && slices.ContainsFunc(highest, func(tag string) bool { return listed[tagPrefix+tag] != commit })
	if usual, _ := versions.ArgoCD.Highest(tags, wanted); isTie || usual[0] != highest[0] {
		c.pin.Rules = c.rules
	}
	if isTie {
		c.tiedTags = highest
		return nil
	}
	c.useTag(highest[0])
	c.useCommit(commit)
	return nil
}
