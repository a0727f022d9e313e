package suite

import (
	"maps"
	"slices"
	"testing"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/randomcluster"
)

// outcome is what came of rendering a unit. That of a unit which is not there is the zero value.
type outcome struct {
	State kply.UnitState
	YAML  string
}

func theCluster() []kply.Cluster { return []kply.Cluster{{Entries: []string{randomcluster.Entry}}} }

// render renders the working tree in full. It returns no units if the entry has none, or cannot be read.
func (c checkout) render(given ...kply.InputFile) []*kply.Unit {
	options := kply.RenderOptions{GitOps: kply.GitOps{Given: given}}
	rendering, _ := kply.Render(c.Context(), []string{randomcluster.Entry}, options) // The units say what went wrong.
	if rendering == nil {
		return nil
	}
	return rendering.Units
}

func outcomesOf(units []*kply.Unit) map[string]outcome {
	outcomes := map[string]outcome{}
	for _, u := range units {
		outcomes[u.String()] = outcome{u.State, string(u.YAML())}
	}
	return outcomes
}

// side is the cluster before or after a change.
type side struct {
	units    []*kply.Unit
	outcomes map[string]outcome
	// affected is what affected says of the paths of the change.
	affected []string
}

func (c checkout) look() side {
	units := c.render()
	affected, _ := kply.AffectedUnits(c.Context(), theCluster(), c.Paths(), kply.Options{}) // With an error, it still lists what it can.
	return side{units, outcomesOf(units), affected}
}

// diffUnits returns the units that a diff shows as different, and those that it could not compare.
func (c checkout) diffUnits() (different, notCompared []string) {
	result, err := kply.DiffAgainst(c.Context(), "HEAD", nil, kply.DiffOptions{Clusters: theCluster(), KeepGoing: true})
	if result == nil {
		c.Fatalf("diff gives no result: %v", err)
	}
	for _, build := range result.Builds {
		if build.Objects == nil || slices.ContainsFunc(build.Objects, isEdited) {
			different = append(different, build.Dir)
		}
	}
	for _, gap := range result.NotCompared {
		notCompared = append(notCompared, gap.Dir)
	}
	return different, notCompared
}

// isEdited is false of an object that is listed only for what happens to its unit.
func isEdited(object kply.ObjectDiff) bool {
	return object.Op != "changed" || object.Fields != nil || object.Because == ""
}

// diff and affected take short cuts. A full rendering of both sides takes none.
func TestDiffAndAffectedNameEveryUnitThatDiffers(t *testing.T) {
	met := tally{}
	forEachChange(t, 120, randomcluster.New, func(c checkout) {
		before := c.look()
		c.applyChange()
		after := c.look()
		affected, err := kply.AffectedUnitsAgainst(c.Context(), theCluster(), "HEAD", kply.Options{})
		c.must(err)
		different, notCompared := c.diffUnits()

		units := maps.Clone(before.outcomes)
		maps.Copy(units, after.outcomes)
		for _, unit := range slices.Sorted(maps.Keys(units)) {
			was, is := before.outcomes[unit], after.outcomes[unit]
			step := describe(was) + " to " + describe(is)
			if step == "rendered to rendered" && slices.Contains(different, unit) != (was != is) {
				c.Errorf("%s differs: %t, and diff says the opposite", unit, was != is)
			}
			if was == is && !slices.Contains(affected, unit) {
				met["the same, and not affected"]++
			}
			if was == is {
				continue
			}
			mustName := func(command string, named []string) {
				met[command+": "+step]++
				if !slices.Contains(named, unit) {
					c.Errorf("%s goes from %s, and %s names only %v", unit, step, command, named)
				}
			}
			mustName("diff", slices.Concat(different, notCompared))
			mustName("affected --against", affected)
			// With no revision, affected knows only the units of the side that it sees.
			for _, s := range []side{before, after} {
				if _, has := s.outcomes[unit]; has {
					mustName("affected FILE", s.affected)
				}
			}
		}
	})
	met.require(t, "the same, and not affected", "affected FILE: rendered to rendered", "affected FILE: rendered to lacking",
		"diff: rendered to rendered", "diff: absent to rendered", "diff: rendered to absent", "diff: rendered to failed", "diff: rendered to lacking")
}

func describe(o outcome) string {
	if o == (outcome{}) {
		return "absent"
	}
	return string(o.State)
}
