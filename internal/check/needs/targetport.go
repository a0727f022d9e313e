package needs

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// isWrongTarget judges a port that a Service leads to, and its pods do not declare. Charts leave such ports where a feature
// is off. And a pod need not declare the numbers that it listens on, nor listen on those that it declares.
func (c *checker) isWrongTarget(need *Need, part Part) bool {
	p := need.Providers[0]
	matters := leadsNowhere(need) || c.isRoutedTo(need.Of, part)
	if !isNumber(part.Name) && (matters || c.hadPart(need, part)) {
		return true
	}
	if len(need.Providers) > 1 || len(p.Users) > maxProviders || isNumber(part.Name) && mentions(p.By.podTemplate(), part.Name) {
		return false
	}

	if leadsNowhere(need) && hasOnePort(p.By.podTemplate()) && len(need.Parts) == 1 {
		return true
	}

	// What is left to go by is a port that no Service leads to, and that seems meant.
	reached := portsReached(need.Providers)
	var reachedEarlier map[string]bool
	if c.earlier() != nil {
		reachedEarlier = portsReached(c.earlier().providersOf(need))
	}
	for _, each := range containersOf(node.Get(p.By.podTemplate(), "spec")) {
		probed := map[string]bool{}
		for _, port := range probedPorts(each) {
			probed[port.Value] = true
		}
		for _, port := range valuesAt(each, "ports") {
			number := node.Text(port, "containerPort")
			isIn := func(set map[string]bool) bool { return set[number] || set[node.Text(port, "name")] }
			if isIn(reached) {
				continue
			}
			if isIn(probed) && matters || isIn(reachedEarlier) || isNearNumber(part.Name, number) || c.hadPart(need, part) {
				return true
			}
		}
	}
	return false
}

// hasOnePort reports whether a pod only runs an image as it is, and declares one port for it, which is not for metrics.
func hasOnePort(template *yaml.Node) bool {
	containers := valuesAt(template, "spec.containers")
	if len(containers) != 1 || firstAt(containers[0], "command|args") != nil {
		return false
	}
	ports := valuesAt(containers[0], "ports")
	// 80 is what people leave in place from an example.
	return len(ports) == 1 && node.Text(ports[0], "containerPort") != "80" && !strings.Contains(node.Text(ports[0], "name"), "metrics")
}

// leadsNowhere reports whether no port of a Service leads to one that is declared.
func leadsNowhere(need *Need) bool {
	return !slices.ContainsFunc(need.Parts, func(part Part) bool {
		places, _ := need.declared(part)
		return places != nil
	})
}

// isRoutedTo reports whether an Ingress, a route or the like uses the port of a Service that has a target.
func (c *checker) isRoutedTo(o *Object, target Part) bool {
	for _, port := range valuesAt(o.root(), "spec.ports") {
		if source.Of(firstAt(port, "targetPort|port")) != target.At {
			continue
		}
		isForPort := func(part Part) bool {
			return part.Name == node.Text(port, "name") || part.Name == node.Text(port, "port")
		}
		usesPort := func(user *Need) bool { return user.strength == required && slices.ContainsFunc(user.Parts, isForPort) }
		for _, p := range find(c.byName, keyOf(o.Address)) {
			if slices.ContainsFunc(p.Users, usesPort) {
				return true
			}
		}
	}
	return false
}

func mentions(tree *yaml.Node, number string) bool {
	isOther := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for f := range field.Under("", tree) {
		if node.IsScalar(f.Value) && slices.Contains(strings.FieldsFunc(f.Value.Value, isOther), number) {
			return true
		}
	}
	return false
}

// portsReached returns the names and numbers by which Services lead to some pods.
func portsReached(pods []*Provision) map[string]bool {
	reached := map[string]bool{}
	for _, p := range pods {
		for _, user := range p.Users {
			for _, part := range user.Parts {
				reached[part.Name] = reached[part.Name] || user.Of.Kind == service
			}
		}
	}
	return reached
}

// isNearNumber is diag.IsTypo for digits, which that takes to differ on purpose.
func isNearNumber(written, meant string) bool {
	asLetters := func(number string) string {
		return strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, number)
	}
	return isNumber(written) && diag.IsTypo(asLetters(written), asLetters(meant))
}
