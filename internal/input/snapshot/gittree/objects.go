package gittree

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/git"
)

// TreeEntry is a name in a folder of a commit.
type TreeEntry struct {
	Name string
	Mode fs.FileMode
	// ID is that of a blob, of a tree, or for a submodule of a commit.
	ID          string
	IsSubmodule bool
}

// object keeps one git running for all objects, since a cluster may read from hundreds of commits.
func (r *Repository) object(ctx context.Context, name string) (git.Object, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects == nil {
		objects, err := r.command("").Objects()
		if err != nil {
			return git.Object{}, err
		}
		r.objects = objects
	}
	found, err := r.objects.Read(ctx, name)
	if err != nil && !errors.Is(err, git.ErrNoObject) {
		r.objects.Close()
		r.objects = nil
	}
	return found, err
}

// Blob returns the content of a file as git stores it.
func (r *Repository) Blob(ctx context.Context, id string) ([]byte, error) {
	blob, err := r.object(ctx, id)
	return blob.Content, r.explain(err)
}

// Tree returns, sorted by name, the entries of a tree, or those at the top of a commit.
func (r *Repository) Tree(ctx context.Context, id string) ([]TreeEntry, error) {
	return r.trees.Get(ctx, id, func() ([]TreeEntry, error) {
		tree, err := r.object(ctx, id+"^{tree}")
		if err != nil {
			return nil, r.explain(err)
		}
		return parseTree(tree.Content, len(tree.ID)/2)
	})
}

// explain adds the likely cause to a failure to read an object that a commit names.
func (r *Repository) explain(err error) error {
	if err == nil || r.fetch || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w; if this is a partial clone, or the file is in Git LFS, allow --fetch", err)
}

// parseTree reads entries of the form MODE, a space, NAME, a NUL, and an id of idSize bytes.
func parseTree(content []byte, idSize int) ([]TreeEntry, error) {
	var entries []TreeEntry
	for len(content) > 0 {
		head, rest, _ := bytes.Cut(content, []byte{0})
		if len(rest) < idSize {
			return nil, errors.New("git has a tree that is cut short")
		}
		mode, name, _ := strings.Cut(string(head), " ")
		entries = append(entries, TreeEntry{
			Name: name, Mode: fileMode(mode), ID: hex.EncodeToString(rest[:idSize]), IsSubmodule: mode == modeSubmodule,
		})
		content = rest[idSize:]
	}
	slices.SortFunc(entries, func(a, b TreeEntry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

func fileMode(gitMode string) fs.FileMode {
	switch gitMode {
	case modeLink:
		return fs.ModeSymlink
	case modeExecutable:
		return 0o755
	case modeTree, modeSubmodule:
		return fs.ModeDir | 0o755
	}
	return 0o644
}
