package argocd

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/shellvars"
)

// substitute expands Argo CD's build variables in an option of the source.
func (s *openSource) substitute(ctx context.Context, text settings.Text) (_ settings.Text, err error) {
	known := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   s.name,
		"ARGOCD_APP_NAMESPACE":              s.Destination.Namespace.Value,
		"ARGOCD_APP_PROJECT_NAME":           cmp.Or(s.Project.Value, "default"),
		"ARGOCD_APP_SOURCE_PATH":            s.Path.Value,
		"ARGOCD_APP_SOURCE_REPO_URL":        s.RepoURL.Value,
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.TargetRevision.Value,
	}
	revisionLengths := map[string]int{"ARGOCD_APP_REVISION": math.MaxInt, "ARGOCD_APP_REVISION_SHORT": 7, "ARGOCD_APP_REVISION_SHORT_8": 8}
	text.Value = shellvars.Expand(text.Value, func(name string) string {
		if length := revisionLengths[name]; length > 0 {
			revision := s.revision(ctx)
			if revision == "" {
				err = gitops.Lackf(text.At, "%s is not known, since the source is no git checkout", name).
					Hint("give a clone of the repository with --source URL=DIR")
			}
			return revision[:min(length, len(revision))]
		}
		value, ok := known[name]
		if !ok {
			s.warnUnset(name, text, slices.Concat(slices.Sorted(maps.Keys(known)), slices.Sorted(maps.Keys(revisionLengths))))
		}
		if err == nil {
			err = s.run.Report.Spend(text.At, budget.PerByte*int64(len(value)))
		}
		if err != nil {
			return ""
		}
		return value
	})
	return text, err
}

func (s *openSource) warnUnset(name string, in settings.Text, known []string) {
	nearest := diag.Nearest(name, known)
	// What follows a $ that was meant as text may be a part of a password.
	if nearest == "" {
		s.run.Report.Warn(diag.UnsetVariable, in.At, "Argo CD drops a name that follows $ here").Hint("write $$ for a dollar sign")
	} else {
		s.run.Report.Warn(diag.UnsetVariable, in.At, "%s", name).Hint("Argo CD makes it empty: did you mean " + nearest + "?")
	}
}

// revision is the commit, or the version of a published chart.
func (s *openSource) revision(ctx context.Context) string {
	switch {
	case s.folder != nil:
		return s.repository.Commit(ctx)
	case s.published != nil:
		return cmp.Or(s.published.Metadata.Version, s.TargetRevision.Value)
	}
	return s.TargetRevision.Value
}
