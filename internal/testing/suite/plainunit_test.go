package suite

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/randomcluster"
	"github.com/kply/kply/resource"
)

// verdict is the answer of a command, less the name of the folder or the unit.
type verdict struct {
	Fails bool
	// Says holds its objects, changes or findings.
	Says []string
}

// question is a command. It is asked of the folder or, if there are clusters, of their one unit.
type question struct {
	command string
	ask     func(c checkout, clusters []kply.Cluster) verdict
}

func questions() []question {
	return []question{
		{"build", askBuild(false)},
		{"build --strict", askBuild(true)},
		{"check", askCheck(kply.CheckOptions{})},
		{"check --against", askCheck(kply.CheckOptions{Against: "HEAD"})},
		{"check --against --strict", askCheck(kply.CheckOptions{Against: "HEAD", Options: kply.Options{Strict: true}})},
		{"diff", askDiff(kply.Options{})},
		{"diff --strict", askDiff(kply.Options{Strict: true})},
		{"diff --validate", askDiff(kply.Options{Validate: true})},
		{"affected", askAffected},
		{"explain", askExplain},
	}
}

func TestAFolderAndItsPlainUnitGetTheSameVerdicts(t *testing.T) {
	met := tally{}
	forEachChange(t, 40, randomcluster.NewFolder, func(c checkout) {
		c.applyChange()
		for _, q := range questions() {
			ofFolder := q.ask(c, nil)
			ofUnit := q.ask(c, theCluster())
			if diff := cmp.Diff(ofFolder, ofUnit); diff != "" {
				c.Errorf("%s: -folder +unit:\n%s", q.command, diff)
			}
			met[fmt.Sprintf("%s says something: %t", q.command, len(ofFolder.Says) > 0)]++
		}
	})
	var cases []string
	for _, q := range questions() {
		cases = append(cases, q.command+" says something: true", q.command+" says something: false")
	}
	met.require(t, cases...)
}

func askBuild(strict bool) func(checkout, []kply.Cluster) verdict {
	return func(c checkout, clusters []kply.Cluster) verdict {
		if clusters == nil {
			result, err := kply.Build(c.Context(), randomcluster.Folder, kply.Options{Strict: strict})
			if err != nil {
				return verdict{Fails: true}
			}
			return verdict{Says: c.contentsOf(result.Resources())}
		}
		rendering, err := kply.Render(c.Context(), clusters[0].Entries, kply.RenderOptions{Strict: strict})
		if err != nil {
			return verdict{Fails: true}
		}
		return verdict{Says: c.contentsOf(rendering.Units[0].Resources())}
	}
}

// contentsOf leaves out labels and annotations, where the controllers put their own.
func (c checkout) contentsOf(objects []*resource.Resource) (contents []string) {
	for _, object := range objects {
		fields, err := object.Map()
		c.must(err)
		delete(fields, "metadata")
		contents = append(contents, fmt.Sprint(object.Id(), fields))
	}
	slices.Sort(contents)
	return contents
}

func askCheck(options kply.CheckOptions) func(checkout, []kply.Cluster) verdict {
	return func(c checkout, clusters []kply.Cluster) verdict {
		options.Clusters, options.Roots = clusters, nil
		if clusters == nil {
			options.Roots = []string{randomcluster.Folder}
		}
		result, err := kply.Check(c.Context(), options)
		c.must(err)
		return verdict{Fails: result.Failed(), Says: placesOf(result.Findings)}
	}
}

// placesOf leaves out notes. There is one of the unit's own object, which has no schema.
func placesOf(diagnostics []kply.Diagnostic) (places []string) {
	for _, d := range diagnostics {
		if d.Severity != kply.SeverityNote {
			places = append(places, fmt.Sprintf("%s:%d: %s [%s]", d.File, d.Line, d.Severity, d.Code))
		}
	}
	return places
}

func askDiff(options kply.Options) func(checkout, []kply.Cluster) verdict {
	return func(c checkout, clusters []kply.Cluster) verdict {
		var dirs []string
		if clusters == nil {
			dirs = []string{randomcluster.Folder}
		}
		result, err := kply.DiffAgainst(c.Context(), "HEAD", dirs, kply.DiffOptions{Options: options, Clusters: clusters, KeepGoing: true})
		if result == nil {
			c.Fatalf("diff gives no result: %v", err)
		}
		v := verdict{Fails: err != nil, Says: placesOf(result.Warnings)}
		for _, gap := range result.NotCompared {
			v.Says = append(v.Says, "not compared: "+gap.Reason)
		}
		for _, build := range result.Builds {
			for _, object := range build.Objects {
				v.Says = append(v.Says, fmt.Sprint(object.Op, " ", object.Ref, " ", object.Destroys))
			}
		}
		slices.Sort(v.Says)
		return v
	}
}

func askAffected(c checkout, clusters []kply.Cluster) verdict {
	var isAffected bool
	if clusters == nil {
		dirs, err := kply.AffectedAgainst(c.Context(), ".", "HEAD", kply.Options{})
		c.must(err)
		isAffected = slices.Contains(dirs, filepath.FromSlash(randomcluster.Folder))
	} else {
		units, err := kply.AffectedUnitsAgainst(c.Context(), clusters, "HEAD", kply.Options{})
		c.must(err)
		isAffected = len(units) > 0
	}
	if !isAffected {
		return verdict{}
	}
	return verdict{Says: []string{"affected"}}
}

// askExplain asks for the history of the value in the base's ConfigMap.
func askExplain(c checkout, clusters []kply.Cluster) verdict {
	options := kply.ExplainOptions{Field: "data.key"}
	var explanation *kply.Explanation
	var err error
	if clusters == nil {
		explanation, err = kply.Explain(c.Context(), randomcluster.Folder, randomcluster.BaseObject, options)
	} else {
		explanation, err = kply.ExplainInCluster(c.Context(), clusters[0], randomcluster.BaseObject, options)
	}
	if err != nil {
		return verdict{Fails: true}
	}
	var v verdict
	for _, step := range explanation.Steps {
		v.Says = append(v.Says, fmt.Sprint(step.Location, " ", step.Value))
	}
	return v
}
