package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diag"
)

// TestApplying has a line for each finding on how objects are applied: its severity, its code, and the object that it points into.
func TestApplying(t *testing.T) {
	codes := []kply.Code{
		diag.NoNamespace, diag.RepeatedItem, diag.NotDecrypted, diag.UnfilledPlaceholder, diag.IgnoredSetting,
		diag.FailingSync, diag.EmptiedClaim, diag.ForbiddenByProject, diag.BuildFailed,
	}
	forEachStory(t, "applying", func(c checkout) (found []string) {
		result, err := kply.Check(c.Context(), kply.CheckOptions{Clusters: storyCluster(), Against: against(c)})
		c.must(err)
		for _, d := range result.Findings {
			if slices.Contains(codes, d.Code) {
				found = append(found, fmt.Sprint(d.Severity, " ", d.Code, " ", c.objectAt(d.Location)))
			}
		}
		return found
	})
}

// against names the revision only if the story has a change.
func against(c checkout) string {
	if len(c.Paths()) == 0 {
		return ""
	}
	return "HEAD"
}

func (c checkout) objectAt(at kply.Location) string {
	var object struct {
		Kind     string
		Metadata struct{ Name string }
	}
	file := c.After.Files[at.File]
	if file == nil {
		return at.File
	}
	c.must(yaml.Unmarshal([]byte(strings.Split(string(file.Data), "\n")[at.Line-1]), &object))
	return object.Kind + "/" + object.Metadata.Name
}

func TestTooLargeForTheClientSide(t *testing.T) {
	const options = "metadata: {annotations: {argocd.argoproj.io/sync-options: %s}}, "
	large := fmt.Sprintf("data: {a: %s}", strings.Repeat("x", 263_000))
	s := story{
		lines: []string{
			"  cluster/a.yaml Application app",
			"  cluster/a.yaml Kustomization flux",
			"  app/a.yaml ConfigMap large " + large,
			fmt.Sprintf("  app/a.yaml ConfigMap fits data: {a: %s}", strings.Repeat("x", 261_000)),
			"  app/a.yaml ConfigMap server " + fmt.Sprintf(options, "ServerSideApply=true") + large,
			"  app/a.yaml ConfigMap replaced " + fmt.Sprintf(options, "Replace=true") + large,
			fmt.Sprintf(`  app/b.yaml text {apiVersion: v1, kind: ConfigMap, metadata: {name: escaped}, data: {a: "%s"}}`,
				strings.Repeat("<", 44_000)),
			"  flux/a.yaml ConfigMap flux " + large,
		},
		want: []string{"ConfigMap/escaped", "ConfigMap/large"},
	}
	s.run(t, func(c checkout) (found []string) {
		result, err := kply.Check(c.Context(), kply.CheckOptions{Clusters: storyCluster()})
		c.must(err)
		for _, d := range diag.Errors(result.Findings) {
			found = append(found, c.objectAt(d.Location))
		}
		return found
	})
}
