package worklog

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply/internal/support/source"
)

func TestReadTellsWhatWasUnderWay(t *testing.T) {
	var text strings.Builder
	ctx := NewContext(t.Context(), New(&text))
	const oddName = "a \"b\"\nend 2\n\xff.yaml"

	_, end := Begin(ctx, "building", source.Location{File: "done.yaml", Line: 1})
	end()
	unit, end := Begin(ctx, "rendering this unit", source.Location{File: oddName, Line: 3, Column: 7})
	defer end()
	part, endPart := Begin(unit, "building", source.Location{File: "part.yaml"})
	Temporary(part, oddName)
	NewFolder(part, "out")
	Process(part, 1234)
	endPart()

	want := State{
		Unfinished:   []Work{{2, "rendering this unit", source.Location{File: oddName, Line: 3, Column: 7}}},
		LastFinished: Work{1, "building", source.Location{File: "done.yaml", Line: 1}},
		Temporaries:  []string{oddName},
		NewFolders:   []string{"out"},
		Processes:    []int{1234},
	}
	if diff := cmp.Diff(want, Read(text.String()+"process 12")); diff != "" {
		t.Error(diff)
	}
}
