package needs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// maxSuggested is among how many keys or ports a near one is looked for.
const maxSuggested = 500

// checkParts reports the keys, ports and listeners that a Need's providers lack. That they are in sight is the evidence.
func (c *checker) checkParts(need *Need) {
	for _, part := range need.Parts {
		places, isKnown := need.declared(part)
		// The load balancer of AWS takes this for a pointer to an annotation.
		if places != nil || part.Name == "use-annotation" || c.isReported(need, part.At) {
			continue
		}
		p := need.Providers[0]
		alike := p.usualKeys
		isMissed := slices.ContainsFunc(alike, part.isTypoFor)
		if isKnown {
			alike = namesLike(part, p.partSet())
			isMissed = c.isPartMissed(need, part, alike)
		}
		if !isMissed {
			continue
		}

		code := diag.MissingPort
		if part.Kind == Key {
			code = diag.MissingKey
		}
		problem := c.warn(code, need, part.At, part.Name, "%s needs the %s %q of %s", need.Of, part.Kind, part.Name, holderOf(need, p))
		switch i := slices.IndexFunc(alike, part.isTypoFor); {
		case i >= 0:
			problem.Hint(didYouMean(alike[i])).Also(source.Of(p.partSet()[alike[i]]), "it is declared here")
		case alike != nil:
			problem.Hint("it has "+listed(alike)).Also(source.Of(p.partSet()[alike[0]]), "the first is declared here")
		default:
			problem.Also(p.At, "it would be declared here")
		}
	}
}

func holderOf(need *Need, p *Provision) string {
	switch {
	case need.Kind == container:
		return fmt.Sprintf("its container %q", need.Name)
	case p.origin == made:
		return fmt.Sprintf("the %s that %s makes", p.Kind, p.By)
	}
	return p.By.String()
}

// namesLike returns the numbers of a set if a port is given as a number, and otherwise its names.
func namesLike(part Part, set partSet) []string {
	if len(set) > maxSuggested {
		return nil
	}
	names := slices.Sorted(maps.Keys(set))
	names = slices.DeleteFunc(names, func(name string) bool { return part.Kind != Key && isNumber(name) != isNumber(part.Name) })
	if len(names) == 0 {
		return nil
	}
	return names
}

func (p Part) isTypoFor(name string) bool { return diag.IsTypo(p.Name, name) }

func listed(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// isPartMissed reports whether it is a mistake that a Part is not declared.
func (c *checker) isPartMissed(need *Need, part Part, alike []string) bool {
	isTypo := slices.ContainsFunc(alike, part.isTypoFor)
	switch {
	case need.strength == optional:
		return isTypo
	case need.isSelector() && need.strength == loose:
		// Charts monitor ports that only some of their settings open.
		return isTypo || !isNumber(part.Name) && c.hadPart(need, part)
	case need.isSelector():
		return isTypo || c.isWrongTarget(need, part)
	}
	return true
}

func (c *checker) hadPart(need *Need, part Part) bool {
	return c.earlier() != nil &&
		slices.ContainsFunc(c.earlier().providersOf(need), func(p *Provision) bool { return p.partSet()[part.Name] != nil })
}
