package gitops

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// Annotations and labels are free text to the API server, so a controller silently ignores one that is misspelt.

// CheckKeys warns of each key under a field of an object's metadata that is nearly a domain, a slash and one of some names.
func (a *Audit) CheckKeys(object Applied, field, domain string, names ...string) {
	for key := range node.Entries(node.Get(object.Object.Outline(), "metadata", field)) {
		writtenDomain, name, _ := strings.Cut(key.Value, "/")
		meant := ""
		switch isKnown := slices.Contains(names, name); {
		case name == "name" || name == "namespace": // No mark is like these, and to search for the labels that Flux puts on every object takes time.
		case writtenDomain == domain && !isKnown:
			meant = diag.Nearest(name, names)
		case writtenDomain != domain && isKnown && isNearDomain(writtenDomain, domain):
			meant = name
		}
		if meant != "" {
			a.Warn(diag.IgnoredSetting, source.Of(key), "nothing reads %s", secret.Shown(key)).
				Hint("did you mean " + domain + "/" + meant + "?")
		}
	}
}

// isNearDomain also takes a domain that has lost a part.
func isNearDomain(written, domain string) bool {
	const shortest = 10
	if len(domain) < shortest {
		return strings.EqualFold(written, domain) ||
			strings.HasPrefix(written, strings.Split(domain, ".")[0]+".") && len(written) == len(domain)
	}
	return len(written) >= shortest && strings.HasSuffix(domain, "."+written) || diag.Nearest(written, []string{domain}) != ""
}

// CheckWords warns of each word that an annotation lists, unless it is known.
func (a *Audit) CheckWords(object Applied, key string, known []string, isSame func(a, b string) bool, effect string) {
	a.checkWords(key, Annotation(object.Object, key), known, isSame, effect)
}

// checkDroppedHooks is for the objects that are not among the unit's, since Helm has left them out.
func (a *Audit) checkDroppedHooks() {
	for _, chart := range a.Unit.Charts {
		for _, root := range chart.Dropped() {
			events := node.Get(root, "metadata", "annotations", HelmHook)
			a.checkWords(HelmHook, events, HelmEvents(), strings.EqualFold, ", so Helm leaves the object out")
		}
	}
}

func (a *Audit) checkWords(key string, annotation *yaml.Node, known []string, isSame func(a, b string) bool, effect string) {
	for _, word := range Words(annotation) {
		isKnown := slices.ContainsFunc(known, func(each string) bool { return isSame(each, word) })
		if isKnown || secret.Is(annotation) || strings.Contains(word, "${") {
			continue
		}
		hint := diag.DidYouMean(word, known)
		if hint == "" {
			hint = "expected one of " + strings.Join(known, ", ")
		}
		a.Warn(diag.IgnoredSetting, source.Of(annotation), "%s has no value %q%s", key, word, effect).Hint(hint)
	}
}

// CheckHelmAnnotations looks at those that both controllers read.
func (a *Audit) CheckHelmAnnotations(object Applied, isSame func(a, b string) bool) {
	a.CheckKeys(object, "annotations", "helm.sh", "hook", "hook-weight", "hook-delete-policy", "hook-output-log-policy", "resource-policy")
	a.CheckWords(object, HelmDeletePolicy, []string{"before-hook-creation", "hook-succeeded", "hook-failed"}, isSame, "")
	// Charts write any other word to say that an object is not kept.
	policy := Annotation(object.Object, HelmResourcePolicy)
	if word := node.Text(policy); !isSame(word, "keep") && diag.Nearest(word, []string{"keep"}) != "" {
		a.CheckWords(object, HelmResourcePolicy, []string{"keep"}, isSame, ", so the object is not kept")
	}
}

// HelmEvents lists what a hook of Helm can be for.
func HelmEvents() []string {
	return []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete",
		"test", "test-success", "test-failure", "crd-install",
	}
}
