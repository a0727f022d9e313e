package check

import (
	"github.com/kply/kply/internal/helm"
	"github.com/kply/kply/internal/support/diag"
)

// unreadValues warns of the values of a release that have missed their place.
func unreadValues(p *BuildPass) {
	for _, release := range p.Target.Charts {
		unread, _ := release.Unread(p.Context) // The check fails once it is cancelled.
		for _, value := range unread {
			path := value.Path.String()
			hint := hintFor(value)
			if value.At.IsSecret() {
				// In a Secret, a misplaced value may look like a key. The chart's own keys are safe to show.
				path = "it is nearly " + value.Meant.String()
			}
			// The line is not quoted, since the value may be meant for a Secret.
			p.Report.Warn(diag.UnreadValue, value.At.Secret(), "%s", path).Hint(hint)
		}
	}
}

func hintFor(value helm.UnreadValue) string {
	switch value.Mistake {
	case helm.Dotted:
		return "a dot in a key does not nest it, as it does for --set: write each part of " + value.Meant.String() + " as a key of its own"
	case helm.NotUnderDependency:
		return "a dependency gets only the values under its name: move it to " + value.Meant.String()
	}
	return "did you mean " + value.Meant.String() + "?"
}
