package needs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// A cluster always holds things that git does not, so a name that nothing provides is a mistake only if something else says so.

// evidence is a sign of a mistake.
type evidence struct {
	hint string
	// at is the place to change, if that is not the name.
	at source.Pos
	// meant is what the author may have had in mind. Otherwise peer may be a place that has the right name.
	meant *Provision
	peer  source.Pos
}

func (e evidence) explain(problem *diag.Problem) {
	problem.Hint(e.hint).Also(e.peer, "it is spelt so here")
	if e.meant != nil {
		problem.Also(e.meant.At, "it is declared here")
	}
}

// evidenceOn tries the signs that tell most about the fix first.
func (c *checker) evidenceOn(need *Need) (evidence, bool) {
	signs := []func(*Need) (evidence, bool){c.misspelt, c.misspeltAsWritten}
	if need.strength != optional {
		signs = append(signs, c.inOtherNamespace, c.inMisspeltNamespace, c.ofOtherKind, c.namedAfterMaker, c.removed,
			c.unlikeItsPeers, c.unlikeItsRelease, c.nearUnused, c.leftUnused, c.shortened, c.unwritten)
	}
	for _, sign := range signs {
		if found, isFound := sign(need); isFound {
			return found, true
		}
	}
	return evidence{}, false
}

func didYouMean(name string) string {
	if name == diag.Hidden {
		return "did you mean the one whose name is in a Secret?"
	}
	return fmt.Sprintf("did you mean %q?", name)
}

// isTypo reports whether a Need's name is a typo for another. It allows for names that differ by one letter on purpose.
func isTypo(need *Need, name string) bool {
	if need.Kind == customKind {
		// VMAgent is not VLAgent.
		lower := func(kind string) string { return strings.Join(strings.FieldsFunc(kind, unicode.IsUpper), "") }
		if len(name) == len(need.Name) && lower(name) == lower(need.Name) {
			return false
		}
	}
	return diag.IsTypo(need.Name, name)
}

func (c *checker) misspelt(need *Need) (evidence, bool) {
	for _, p := range c.near(need) {
		if !isTypo(need, p.Name) {
			continue
		}
		// A chart may well make app-secrets beside an app-secret that has its use.
		isPlural := need.Name+"s" == p.Name || need.Name == p.Name+"s"
		if len(p.Users) == 0 || need.strength != optional && (!isPlural || !c.isHiddenFrom(need)) {
			return evidence{hint: didYouMean(p.shownName()), meant: p}, true
		}
	}
	return evidence{}, false
}

// misspeltAsWritten goes by the names that objects had before a prefix or a hash, since a reference must have those.
func (c *checker) misspeltAsWritten(need *Need) (evidence, bool) {
	names := c.formerNamesIn(need.Of.unit)
	for _, name := range names.shortlists.around(key{kind: need.Kind, namespace: anyNamespace, name: need.Name}) {
		if !isTypo(need, name) {
			continue
		}
		for _, o := range names.formerly(need, name) {
			if name != o.Name && (o.Namespace == need.Namespace || o.Namespace == "" || need.Namespace == "") {
				return evidence{hint: didYouMean(name), peer: source.Of(node.Get(o.first(), "metadata", "name"))}, true
			}
		}
	}
	return evidence{}, false
}

// inMisspeltNamespace finds a reference into a namespace that is not there, while one of nearly that name is.
func (c *checker) inMisspeltNamespace(need *Need) (evidence, bool) {
	namespace := &Need{Of: need.Of, Address: gitops.Address{Cluster: need.Cluster, Kind: namespaceKind, Name: need.Namespace}}
	if !need.namespaceAt.Known() || c.Provides(namespace.Address) {
		return evidence{}, false
	}
	found, isFound := c.misspelt(namespace)
	found.at = need.namespaceAt
	return found, isFound
}

func (c *checker) inOtherNamespace(need *Need) (evidence, bool) {
	if need.Namespace == "" {
		return evidence{}, false
	}
	isMeant := need.strength == required || need.isGuess && need.namespaceAt.Known()
	isUnique := traitsOf(need.Kind).isUnique && isMeant && !c.isPartial && !c.isInUnrenderedFolder(need)
	isPlain := need.strength == required && !c.isHiddenFrom(need)
	namesakes := slices.DeleteFunc(find(c.byName, keyOf(need.Address).in("")), func(p *Provision) bool {
		return p.Namespace == need.Namespace || p.Namespace == "" || p.isHidden
	})
	for _, signal := range []func(*Provision) bool{
		func(p *Provision) bool { return diag.IsTypo(need.Namespace, p.Namespace) },
		func(p *Provision) bool {
			return len(p.Users) == 0 && need.strength == required && p.By != nil && p.By.unit == need.Of.unit
		},
		func(p *Provision) bool {
			return isUnique || isPlain && (need.namespaceAt.Known() || len(p.Users) == 0 && need.Kind != secretKind)
		},
	} {
		if i := slices.IndexFunc(namesakes, signal); i >= 0 && !c.unmet.isPresumed[keyOf(need.Address)] {
			p := namesakes[i]
			return evidence{hint: fmt.Sprintf("did you mean the one in namespace %q?", p.Namespace), at: need.namespaceAt, meant: p}, true
		}
	}
	return evidence{}, false
}

func (c *checker) ofOtherKind(need *Need) (evidence, bool) {
	if c.isInUnrenderedFolder(need) {
		return evidence{}, false
	}
	traits := traitsOf(need.Kind)
	kinds := slices.Clone(traits.relatives)
	kinds = append(kinds, c.kindsSpeltLike(need.Kind)...)
	// Its own kind is there if only the group differs.
	for _, kind := range append(kinds, need.Kind) {
		name := keyOf(need.Address)
		name.kind = kind
		if isClusterScoped(need.Kind) {
			name.namespace = need.Of.Namespace
		}
		for _, p := range find(c.byName, name) {
			isDoubtful := traits.sharesNames && kind != need.Kind && slices.Contains(traits.relatives, kind)
			switch {
			case p.By != nil && p.By.defines != nil && p.By.Kind == kustomization && !p.By.defines.isRendered():
				// It may well hold a release of its own name.
			case need.isGuess && kind == need.Kind, isDoubtful && (len(p.Users) > 0 || need.isGuess || c.mayComeFromElsewhere(need, p)):
			case kind == need.Kind && p.Group != "":
				return evidence{hint: fmt.Sprintf("did you mean the one of the API group %s?", p.Group), meant: p}, true
			case kind != need.Kind:
				return evidence{hint: otherKindHint(need, kind), meant: p}, true
			}
		}
	}
	return evidence{}, false
}

func otherKindHint(need *Need, kind string) string {
	switch {
	case kind == clusterName:
		return "that is the name of a cluster: write it under name, and not under server"
	case kind == clusterURL:
		return "that is the URL of a cluster: write it under server, and not under name"
	case need.timing == readyToRun:
		return fmt.Sprintf("did you mean the %s of that name? A %s can depend only on its own kind", kind, need.Kind)
	}
	return fmt.Sprintf("did you mean the %s of that name?", kind)
}

// mayComeFromElsewhere reports whether an unused object of the right name is no reason to doubt that a Need is met from outside.
func (c *checker) mayComeFromElsewhere(need *Need, namesake *Provision) bool {
	return namesake.By == nil || namesake.By.unit != need.Of.unit || c.isFolder
}

// unlikeItsPeers compares a name with how most other objects name something that kply cannot see.
func (c *checker) unlikeItsPeers(need *Need) (evidence, bool) {
	own := keyOf(need.Address)
	weight := c.unmet.weightOf
	for _, name := range c.findNeighbours().common.around(own) {
		peer := own.named(name)
		if isTypo(need, name) && weight(peer) >= 2*weight(own) {
			return evidence{hint: didYouMean(name), peer: c.neighbours.firstUse[peer]}, true
		}
	}
	if !traitsOf(need.Kind).isUnique || need.strength != required || c.isPartial || c.isInUnrenderedFolder(need) {
		return evidence{}, false
	}
	for _, peer := range c.findNeighbours().unmetNamesakes[own.in(anyNamespace)] {
		if weight(peer) > 2*weight(own) && peer.namespace != "" && own.namespace != "" {
			hint := fmt.Sprintf("did you mean the one in namespace %q?", peer.namespace)
			return evidence{hint: hint, at: need.namespaceAt, peer: c.neighbours.firstUse[peer]}, true
		}
	}
	return evidence{}, false
}

// unlikeItsRelease goes by the names of the releases that are not rendered. Most charts name their main objects after the release.
func (c *checker) unlikeItsRelease(need *Need) (evidence, bool) {
	if need.Kind != service && need.Kind != "Deployment" && need.Kind != "StatefulSet" && need.Kind != "DaemonSet" {
		return evidence{}, false
	}
	release := *need
	release.Kind = helmRelease
	var meant *Provision
	for _, p := range c.near(&release) {
		switch {
		case p.Name == need.Name:
			return evidence{}, false
		case p.By != nil && (p.By.defines == nil || !p.By.defines.isRendered()) && isTypo(need, p.Name):
			meant = cmp.Or(meant, p)
		}
	}
	if meant == nil {
		return evidence{}, false
	}
	return evidence{hint: fmt.Sprintf("did you mean %q, as the release is called?", meant.shownName()), meant: meant}, true
}

// nearUnused finds something of a similar name that has no other use.
func (c *checker) nearUnused(need *Need) (evidence, bool) {
	if need.strength != required || need.Kind == namespaceKind || need.timing == readyToRun {
		return evidence{}, false
	}
	if c.isHiddenFrom(need) || c.unmet.isPresumed[keyOf(need.Address)] {
		return evidence{}, false
	}
	p := c.nearest(need, func(p *Provision) bool { return len(p.Users) == 0 && p.By != nil && p.By.unit == need.Of.unit })
	if p == nil {
		return evidence{}, false
	}
	return evidence{hint: didYouMean(p.shownName()), meant: p}, true
}

// exception is the weakest sign: the cluster declares all else of the kind.
func (c *checker) exception(need *Need, habits habits) (evidence, bool) {
	name := keyOf(need.Address)
	if !c.isOpenQuestion(need, c.unmet) || !habits.declaresAllBut(name) {
		return evidence{}, false
	}
	// A change is not to blame for making an old name stand out.
	if earlier := c.earlier(); earlier != nil && c.Since.unmet().users[name] != nil {
		if !c.Since.habits().declaresAllBut(name) || earlier.isHiddenFrom(need) {
			return evidence{}, false
		}
	}
	if p := c.nearest(need, func(p *Provision) bool { return p.Name != need.Of.Name || p.Kind != need.Of.Kind }); p != nil {
		return evidence{hint: didYouMean(p.shownName()), meant: p}, true
	}
	return evidence{}, true
}

func (c *checker) nearest(need *Need, accept func(*Provision) bool) *Provision {
	byName := map[string]*Provision{}
	var names []string
	for _, p := range c.near(need) {
		if accept(p) {
			byName[p.Name] = p
			names = append(names, p.Name)
		}
	}
	return byName[diag.Nearest(need.Name, names)]
}
