package kply

import (
	"context"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/atomicfile"
	"github.com/kply/kply/internal/workspace"
)

// SetupOptions configures Setup.
type SetupOptions struct {
	// External allows Helm, functions and fetching, which may show that one unit leads to another.
	External External
}

// SetupResult is what Setup has written.
type SetupResult struct {
	// File is the path of the new kply.yaml.
	File string
	// Clusters names the entries in it.
	Clusters []string
	// Notes tell of units that were not taken for a cluster.
	Notes []Diagnostic
}

// Setup finds the clusters of the repository around the working folder, and writes
// them to a new, commented kply.yaml. It fails if there is one already.
func Setup(ctx context.Context, options SetupOptions) (*SetupResult, error) {
	o := Options{External: options.External}
	return inWorkspace(o, o.config(), func(w *workspace.Workspace, files *snapshot.Snapshot) (*SetupResult, error) {
		draft, err := w.DraftSettings(ctx, files)
		if err != nil {
			return nil, err
		}
		if err := atomicfile.Write(draft.File, draft.Text, nil); err != nil {
			return nil, err
		}
		return &SetupResult{File: draft.File, Clusters: draft.Names, Notes: draft.Notes}, nil
	})
}
