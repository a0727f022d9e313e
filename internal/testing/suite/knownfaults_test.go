package suite

import (
	"slices"
	"strings"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/randomcluster"
)

// This file is the one place that narrows what the properties try, to keep them off known faults of kply.
// Delete each function, and its uses, when its fault is mended.

// diff renders a Kustomization without a ConfigMap or a Secret that it requires. If its text
// stays the same it calls it unchanged, although the change took that object away and Flux would now fail it.
func (c checkout) meetsLostVariablesFault(command string, before, after side) bool {
	return !strings.HasPrefix(command, "affected") && (lacksVariables(before, c.Before) || lacksVariables(after, c.After))
}

func lacksVariables(s side, state randomcluster.State) bool {
	return slices.ContainsFunc(s.units, func(u *kply.Unit) bool {
		return u.Kind == "Kustomization" && u.State == kply.UnitLacking && !slices.Contains(state.WithoutSource, u.Name)
	})
}
