package suite

import (
	"bytes"
	"slices"
	"testing/fstest"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/randomcluster"
)

// This file is the one place that narrows what the properties try, to keep them off known faults of kply.
// Delete each function, and its uses, when its fault is mended.

// diff --validate takes a unit with an invalid object, old or new, for one that does not build.
func (c checkout) meetsInvalidUnitFault(command string) bool {
	return command == "diff --validate" && anyFileHolds(c.After.Files, "targetport:")
}

// affected FILE does not follow a CRD to the Applications that learn the scope of a kind from it.
func (c checkout) meetsScopeFault(command string) bool {
	eitherHolds := func(text string) bool { return anyFileHolds(c.Before.Files, text) || anyFileHolds(c.After.Files, text) }
	return command == "affected FILE" && eitherHolds("scope: Cluster\n") && eitherHolds("kind: Widget\n") && eitherHolds("argoproj.io")
}

// diff and affected --against render a Kustomization without a ConfigMap or a Secret that it requires. If its text
// stays the same they call it unchanged, although the change took that object away and Flux would now fail it.
func (c checkout) meetsLostVariablesFault(command string, before, after side) bool {
	return command != "affected FILE" && (lacksVariables(before, c.Before) || lacksVariables(after, c.After))
}

func lacksVariables(s side, state randomcluster.State) bool {
	return slices.ContainsFunc(s.units, func(u *kply.Unit) bool {
		return u.Kind == "Kustomization" && u.State == kply.UnitLacking && !slices.Contains(state.WithoutSource, u.Name)
	})
}

func anyFileHolds(files fstest.MapFS, text string) bool {
	for _, file := range files {
		if bytes.Contains(file.Data, []byte(text)) {
			return true
		}
	}
	return false
}
