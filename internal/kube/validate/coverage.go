package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
)

// A gap is why one rule was not applied to an object. It ends the phrase "3 rules ...".
type gap string

// coverage counts what was not checked in one build.
type coverage struct {
	// schemaless counts objects by kind, and gaps counts rules by reason and kind.
	schemaless map[string]int
	gaps       map[gap]map[string]int
}

func (c *coverage) addKind(ref objectid.Ref) {
	if c.schemaless == nil {
		c.schemaless = map[string]int{}
	}
	c.schemaless[ref.APIVersion+" "+ref.Kind]++
}

func (c *coverage) add(kind string, gaps []gap) {
	for _, reason := range gaps {
		if c.gaps == nil {
			c.gaps = map[gap]map[string]int{}
		}
		if c.gaps[reason] == nil {
			c.gaps[reason] = map[string]int{}
		}
		c.gaps[reason][kind]++
	}
}

func (c *coverage) report(rep *diag.Reporter) {
	if len(c.schemaless) > 0 {
		total, kinds := tally(c.schemaless, "object")
		rep.Warn(diag.NoSchema, source.Pos{}, "no schema for %s: %s", total, kinds)
	}
	for _, reason := range slices.Sorted(maps.Keys(c.gaps)) {
		total, kinds := tally(c.gaps[reason], "rule")
		rep.Warn(diag.NotChecked, source.Pos{}, "%s %s: %s", total, reason, kinds)
	}
}

func tally(counts map[string]int, noun string) (total, each string) {
	var parts []string
	sum := 0
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		sum += counts[kind]
		parts = append(parts, fmt.Sprintf("%s (%d)", kind, counts[kind]))
	}
	if sum != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", sum, noun), strings.Join(parts, ", ")
}
