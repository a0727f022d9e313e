package scratch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
)

// StagingPrefix starts the name of a folder that Publish is still filling.
const StagingPrefix = ".new-"

// Publish makes a folder appear in parent whole or not at all, and returns its path. fill writes
// into an empty folder, and returns the name that it is to have. If another process was faster, its folder stays.
func Publish(ctx context.Context, parent string, fill func(dir string) (name string, err error)) (string, error) {
	holder, remove, err := Dir(ctx, parent, StagingPrefix)
	if err != nil {
		return "", err
	}
	defer remove()
	// Unlike holder, this has the permissions that the user's umask gives.
	staged := filepath.Join(holder, "content")
	if err := os.Mkdir(staged, 0o777); err != nil {
		return "", err
	}
	name, err := fill(staged)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return "", err
	}
	dir := filepath.Join(parent, name)
	if err := os.Rename(staged, dir); err != nil {
		if info, statErr := os.Stat(dir); statErr != nil || !info.IsDir() {
			return "", err
		}
	}
	return dir, nil
}
