package worklog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/source"
)

// Work is one call of Begin.
type Work struct {
	Id       int
	Activity string
	At       source.Location
}

// State is what a Log says at its end.
type State struct {
	// Unfinished holds the work that has not ended, oldest first.
	Unfinished []Work
	// LastFinished is the zero Work if none has ended.
	LastFinished Work
	// Most of these are long gone: a Log does not record that.
	Temporaries, NewFolders []string
	Processes               []int
}

// Read replays the text of a Log. It passes over an entry that was cut short.
func Read(text string) State {
	var s State
	for line := range strings.Lines(text) {
		matches := func(entry string, into ...any) bool {
			_, err := fmt.Sscanf(line, strings.ReplaceAll(entry, "%#q", "%q"), into...)
			return err == nil && strings.HasSuffix(line, "\n")
		}
		var work Work
		var path string
		var number int
		switch {
		case matches(beginEntry, &work.Id, &work.Activity, &work.At.File, &work.At.Line, &work.At.Column):
			s.Unfinished = append(s.Unfinished, work)
		case matches(endEntry, &number):
			s.finish(number)
		case matches(temporaryEntry, &path):
			s.Temporaries = append(s.Temporaries, path)
		case matches(folderEntry, &path):
			s.NewFolders = append(s.NewFolders, path)
		case matches(processEntry, &number):
			s.Processes = append(s.Processes, number)
		}
	}
	return s
}

func (s *State) finish(id int) {
	i := slices.IndexFunc(s.Unfinished, func(work Work) bool { return work.Id == id })
	if i >= 0 {
		s.LastFinished = s.Unfinished[i]
		s.Unfinished = slices.Delete(s.Unfinished, i, i+1)
	}
}
