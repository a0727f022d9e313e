package needs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/yaml/node"
)

// These signs find what was meant where the name is more than a typo away, as after a rename or a copy.

// namedAfterMaker finds the name of an ExternalSecret or the like in place of that of its Secret.
func (c *checker) namedAfterMaker(need *Need) (evidence, bool) {
	if need.Kind != secretKind || need.strength != required || need.Of.defines != nil {
		return evidence{}, false
	}
	for _, p := range c.near(need) {
		if p.origin == made && p.By.Name == need.Name && p.By.unit == need.Of.unit && isPassive(p.By.Kind) {
			return evidence{hint: fmt.Sprintf("that is the name of the %s: %s", p.By.Kind, didYouMean(p.shownName())), meant: p}, true
		}
	}
	return evidence{}, false
}

// leftUnused finds something of a related name that the same unit declares, and that none of its objects names.
func (c *checker) leftUnused(need *Need) (evidence, bool) {
	// Where several are missing, the unit gets such things from elsewhere.
	if len(c.unmet.names[unitAndKind{need.Of.unit, need.Kind}]) > 1 || !c.isOwnConcern(need) {
		return evidence{}, false
	}
	for _, p := range c.near(need) {
		isSibling := p.By != nil && p.By.unit == need.Of.unit && p.By != need.Of && !p.isHidden
		if !isSibling || len(p.Users) > 0 || hasUseOfItsOwn(p.By) {
			continue
		}
		isRelated := wordsOf(p.Name)[0] == wordsOf(need.Name)[0] || hasWordsOf(need.Name, p.Name)
		if need.Kind == gatewayClass || isRelated && !c.isNamedInUnit(p) {
			return evidence{hint: fmt.Sprintf("did you mean %q, which nothing uses?", p.Name), meant: p}, true
		}
	}
	return evidence{}, false
}

// hasUseOfItsOwn reports whether an object is a Secret that serves without being named, as a token or a login of Argo CD does.
func hasUseOfItsOwn(o *Object) bool {
	return node.Text(o.root(), "type") == "kubernetes.io/service-account-token" ||
		node.Get(o.root(), "metadata", "labels", "argocd.argoproj.io/secret-type") != nil
}

// isOwnConcern reports whether a Need is for something that has no use unless it is named, and that its own unit would declare.
func (c *checker) isOwnConcern(need *Need) bool {
	switch {
	case need.Kind == gatewayClass:
		return need.strength == required
	case need.Kind == secretKind && need.isGuess && need.Of.defines != nil:
		// The values of a chart name a Secret when the chart does not make it.
		return !c.isPartial && !c.hasUnnamed(need)
	case need.isData() || need.Kind == claim || need.Kind == serviceAccount:
		return need.strength == required && need.Of.defines == nil && !c.isHiddenFrom(need)
	}
	return false
}

// isNamedInUnit reports whether another object of its unit holds the name of a Provision, in a field that kply does not follow.
func (c *checker) isNamedInUnit(p *Provision) bool {
	u := p.By.unit
	if c.mentions[u] == nil {
		c.mentions[u] = map[string]int{}
		for _, o := range u.objects {
			for value := range o.values() {
				c.mentions[u][value]++
			}
		}
	}
	own := 0
	if p.By.values()[p.Name] {
		own = 1
	}
	return c.mentions[u][p.Name] > own
}

// shortened finds a few words of a name that others use, of a kind that a cluster has few of.
func (c *checker) shortened(need *Need) (evidence, bool) {
	traits := traitsOf(need.Kind)
	if !traits.isUnique || traits.isSeldomInCharts || c.isPartial || need.strength != required && !need.isGuess {
		return evidence{}, false
	}
	for _, p := range c.near(need) {
		if p.By != nil && hasWordsOf(p.Name, need.Name) && c.isOutnumbered(need, p) {
			return evidence{hint: didYouMean(p.shownName()), meant: p}, true
		}
	}
	return evidence{}, false
}

// isOutnumbered reports whether a Need's name is written in one place, and the other in several or, as after an edit, in none.
func (c *checker) isOutnumbered(need *Need, p *Provision) bool {
	return len(c.unmet.users[keyOf(need.Address)]) == 1 && len(p.Users) != 1
}

func wordsOf(name string) []string { return strings.Split(name, "-") }

// hasWordsOf reports whether a name has all the words of a shorter one.
func hasWordsOf(name, shorter string) bool {
	words := wordsOf(name)
	return !slices.ContainsFunc(wordsOf(shorter), func(word string) bool { return !slices.Contains(words, word) })
}
