// Package inspect answers an editor: the findings in unsaved text, and what is known of a place in a file.
//
// It has no rule of its own. Findings are those of package check, values those of
// explain, and names are followed in the graph that check has made.
package inspect

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/parallel"
	"github.com/kply/kply/internal/workspace"
)

// maxUpdates is how many Evaluations one Workspace makes. It keeps every version of a file that it has parsed.
const maxUpdates = 100

// Session follows one folder through edits. It is not safe for concurrent use, and must be closed.
type Session struct {
	options snapshot.Options
	// parsable holds, for each unsaved file, the last text that was YAML.
	parsable map[string]string

	// The rest is replaced as a whole: see restart.
	disk      *snapshot.Snapshot
	watch     *snapshot.Watch
	workspace *workspace.Workspace
	series    *check.Series
	updates   int
	// state is the last that was finished. It is nil after a restart.
	state *State
}

// State is the folder at one time.
type State struct {
	Files *snapshot.Snapshot
	// Findings holds those of check, or why it cannot run.
	Findings []diag.Diagnostic

	unsaved map[string]string
	// evaluation is nil if the settings are faulty.
	evaluation *workspace.Evaluation
	views      []*check.View
	inspector  *Inspector
}

// NewSession returns one for the folder options.Home. It has read nothing yet.
func NewSession(options snapshot.Options) (*Session, error) {
	s := &Session{options: options, parsable: map[string]string{}}
	return s, s.restart()
}

// Close ends the programs that the Session has started.
func (s *Session) Close() {
	if s.disk != nil {
		s.disk.Close()
	}
}

// Real returns a path as Update wants it.
func (s *Session) Real(path string) string { return s.disk.Real(path) }

// newWorkspace allows what check does with no flags: no program but git, and no connection.
func newWorkspace() *workspace.Workspace {
	builds := build.Options{Trace: true, External: build.External{IgnoreConfigHome: true}}
	return workspace.New(workspace.Config{Build: builds, Review: true, KeepClusters: true})
}

// request is that of check in the folder.
func request() workspace.Request { return workspace.Request{Here: true} }

// restart forgets all that was read.
func (s *Session) restart() error {
	disk, watch, err := snapshot.Watched(s.options)
	if err != nil {
		return err
	}
	s.Close()
	*s = Session{options: s.options, parsable: s.parsable, disk: disk, watch: watch, workspace: newWorkspace(), series: check.NewSeries()}
	return nil
}

// Poll reports whether the disk has changed in a way that calls for an Update.
//
// It then starts afresh, since a checkout also changes what git tracks and ignores. To save an open file changes nothing,
// but Poll must see that before an Update in which the file is closed.
func (s *Session) Poll() (bool, error) {
	isSeen := func(path string) bool {
		if s.state == nil {
			return true
		}
		_, isOpen := s.state.unsaved[path]
		return !isOpen
	}
	if !slices.ContainsFunc(s.watch.Stale(), isSeen) {
		return false, nil
	}
	return true, s.restart()
}

// Update checks the folder with some unsaved texts, by their absolute paths without links. It fails if ctx ends.
func (s *Session) Update(ctx context.Context, unsaved map[string]string) (*State, error) {
	if s.updates >= maxUpdates {
		if err := s.restart(); err != nil {
			return nil, err
		}
	}
	s.noteParsable(unsaved)
	state, err := s.evaluate(ctx, unsaved)
	if err != nil {
		return nil, err
	}
	s.state = state
	return state, nil
}

// evaluate takes over from the last State all that the texts leave alone.
func (s *Session) evaluate(ctx context.Context, unsaved map[string]string) (*State, error) {
	s.updates++
	files := s.disk
	var previous *workspace.Evaluation
	if s.state != nil {
		files = s.state.Files
		previous = s.state.evaluation
	}
	state := &State{Files: files.Edited(unsaved), unsaved: maps.Clone(unsaved)}
	err := parallel.Guard("checking the folder", func() error { return s.check(ctx, state, previous) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	// An editor opens all sorts of folders.
	if !errors.Is(err, check.ErrNothing) {
		state.Findings = append(state.Findings, diag.Of(err)...)
	}
	return state, nil
}

func (s *Session) check(ctx context.Context, state *State, previous *workspace.Evaluation) error {
	e, err := s.workspace.Evaluate(ctx, state.Files, request(), previous)
	if err != nil {
		return err
	}
	state.evaluation = e
	result, views, err := s.series.Check(ctx, e)
	state.views = views
	if err != nil {
		return err
	}
	state.Findings = result.Findings
	return nil
}
