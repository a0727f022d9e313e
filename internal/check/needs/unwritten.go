package needs

import (
	"slices"

	"github.com/kply/kply/internal/support/source"
)

// A unit that is not rendered may provide anything. But projects, gateways, units and their like are written by a cluster's own
// people, and not by those of a chart or a remote base. So what the files of such a unit lack, it does not provide.

// unwritten finds the one name of such a kind that no file of the repository declares, where all others are.
func (c *checker) unwritten(need *Need) (evidence, bool) {
	const usual = 3
	name := keyOf(need.Address)
	isAlone := len(c.unmet.users[name]) == 1 && !c.unmet.isPresumed[name]
	if c.Written == nil || c.isPartial || !traitsOf(need.Kind).isUnique || need.strength != required || !isAlone {
		return evidence{}, false
	}
	if !c.isHiddenFrom(need) || c.hasUnnamed(need) || c.gaps.anyAround(need, gap.isElsewhere) {
		return evidence{}, false
	}

	others := c.usesOf(kindOf(name))
	if len(others.places) <= usual || len(others.unmet) > maxNamesakes || c.isWritten(name) {
		return evidence{}, false
	}
	// A change is not to blame for making an old name stand out.
	if c.earlier() != nil && c.Since.unmet().users[name] != nil {
		return evidence{}, false
	}
	isOnlyOne := !slices.ContainsFunc(others.unmet, func(other key) bool { return other != name && !c.isWritten(other) })
	return evidence{}, isOnlyOne
}

// isWritten allows for a variable in a name.
func (c *checker) isWritten(name key) bool {
	return slices.ContainsFunc(c.Written(name.kind), func(written string) bool { return written == name.name || isPlaceholder(written) })
}

// isElsewhere reports whether it makes objects of files or inputs that are not in sight.
func (each gap) isElsewhere() bool {
	switch {
	case each.unit == nil:
		return !each.isOperated()
	case each.unit.Unit.Kind == helmRelease || firstAt(each.unit.Unit.Definition.Node(), "spec.source.chart") != nil:
		return false
	}
	return each.unit.Inputs == nil || len(each.unit.Inputs.Includes) == 0
}

// uses is how a cluster names the objects of one kind, apart from those that come from outside.
type uses struct {
	places map[source.Pos]bool
	unmet  []key
}

func (c *checker) usesOf(kind key) *uses {
	if c.uses == nil {
		c.uses = c.findUses()
	}
	return c.uses[kind]
}

func (c *checker) findUses() map[key]*uses {
	all := map[key]*uses{}
	isListed := map[key]bool{}
	for _, need := range c.needs {
		name := keyOf(need.Address)
		isUnmet := c.unmet.users[name] != nil && !c.unmet.isPresumed[name]
		isDeclared := len(need.Providers) > 0 && need.Providers[0].By != nil
		if !traitsOf(need.Kind).isUnique || !isUnmet && !isDeclared {
			continue
		}
		if all[kindOf(name)] == nil {
			all[kindOf(name)] = &uses{places: map[source.Pos]bool{}}
		}
		ofKind := all[kindOf(name)]
		ofKind.places[need.At] = true
		if isUnmet && need.strength == required && !isListed[name] {
			isListed[name] = true
			ofKind.unmet = append(ofKind.unmet, name)
		}
	}
	return all
}
