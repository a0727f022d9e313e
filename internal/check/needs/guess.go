package needs

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

// guessNeeds finds the references that no table lists, in custom resources and in the values of charts
// that are not rendered. Most authors of those follow the keys of the built-in kinds.
func (o *Object) guessNeeds(g *Graph) {
	switch o.Kind {
	case configMap, secretKind, "CustomResourceDefinition", kustomization, "ApplicationSet", resourceSet, inputProvider, fluxInstance:
		// These hold data, or the templates of objects that may go anywhere.
	case helmRelease, application:
		if o.defines != nil && o.defines.isRendered() {
			return
		}
		for _, values := range chartValuesOf(o.root()) {
			o.guessAmong(field.Under("values", values), node.Text(targetNamespaceOf(o.root())), g)
		}
	default:
		o.guessAmong(field.Of(o.Object), o.Namespace, g)
	}
}

func chartValuesOf(definition *yaml.Node) []*yaml.Node {
	return slices.Concat(valuesAt(definition, "spec.values"),
		valuesAt(definition, "spec.source.helm.valuesObject"), valuesAt(definition, "spec.sources.helm.valuesObject"))
}

func (o *Object) guessAmong(fields iter.Seq[field.Field], namespace string, g *Graph) {
	listed := make(map[*yaml.Node]bool, len(o.needs))
	for _, need := range o.needs {
		listed[need.written] = true
	}
	for f := range fields {
		if f.Value.Tag != node.TagString && f.Value.Tag != "" || !mayBeReference(f) || listed[f.Value] {
			continue
		}
		r := reference{kind: o.kindNamedBy(f, g), strength: loose}
		if f.Key == "name" {
			r.states = aKind | aNamespace | itIsOptional
		}
		if r.kind == "" && isNameKey(f) {
			r.kind = o.unit.unusedGenerated()[f.Value.Value]
		}
		if r.kind == secretKind || r.kind == configMap {
			r.part = Key
			r.partPath = "key"
		}
		if r.kind == gateway {
			r.part = Listener
			r.partPath = "sectionName"
		}
		if r.kind == "" {
			continue
		}
		need := o.addReference(r, f.Holder, o.withReleaseName(f.Value))
		if need == nil {
			continue
		}
		need.isGuess = true
		if !need.namespaceAt.Known() && !isClusterScoped(need.Kind) {
			need.Namespace = namespace
			// As in secretName and secretNamespace.
			need.stateNamespace(cmp.Or(node.Get(f.Holder, strings.TrimSuffix(f.Key, "Name")+"Namespace"), node.Get(f.Holder, "namespace")))
		}
		if f.Key != "name" {
			// A key beside it may belong to anything.
			need.Parts = nil
		}
	}
}

// withReleaseName fills in the one template that is common in the values of a HelmRelease.
func (o *Object) withReleaseName(value *yaml.Node) *yaml.Node {
	const template = "{{ .Release.Name }}"
	spec := node.Get(o.root(), "spec")
	if o.Kind != helmRelease || !strings.Contains(value.Value, template) || node.Get(spec, "targetNamespace") != nil {
		return value
	}
	name := firstAt(o.root(), "spec.releaseName|metadata.name")
	if name == nil || isUnknown(name) {
		return value
	}
	return node.String(source.Of(value), strings.ReplaceAll(value.Value, template, name.Value))
}

func mayBeReference(f field.Field) bool {
	switch {
	case !node.IsScalar(f.Value) || secret.Is(f.Value):
		return false
	case f.Parent == "metadata" || f.Parent == "annotations" || f.Parent == "selector" || strings.HasSuffix(f.Parent, "abels"):
		return false
	}
	// The server ignores the old spelling of this field beside the new one.
	return f.Key != "serviceAccount" || node.Text(f.Holder, "serviceAccountName") == ""
}

// kindNamedBy returns the kind that a field holds names of, by a kind beside it or by its key, or "".
func (o *Object) kindNamedBy(f field.Field, g *Graph) string {
	if kind := build.ReferentKind(f.Holder, f.Parent, f.Key); kind != "" {
		return kind
	}
	key := f.Key
	switch {
	case key == "host" && (f.Parent == "destination" || o.Kind == "DestinationRule"), strings.HasSuffix(key, service):
		return service
	case key == "name" && strings.HasSuffix(f.Parent, "KeyRef") && node.Get(f.Holder, "key") != nil:
		return secretKind
	case key == "gateways":
		return gateway
	case key == "existingClaim":
		return claim
	case key == "storageClass":
		return storageClass
	case key == "className" && strings.HasPrefix(f.Parent, "ingress"):
		return "IngressClass"
	case key == "resourceNames":
		return g.kinds[strings.TrimSuffix(node.Text(firstAt(f.Holder, "resources")), "s")]
	case key == "name":
		key = f.Parent
	}

	singular := strings.TrimSuffix(key, "s")
	stem := strings.TrimSuffix(strings.TrimSuffix(singular, "Name"), "Ref")
	// A bare key such as role or cluster can mean anything.
	if f.Key != "name" && stem == singular && stem != "serviceAccount" {
		return ""
	}
	switch stem {
	case "backend":
		return service
	case "parent":
		return gateway
	case "claim":
		return claim
	case "scaleTarget":
		return "Deployment"
	case "authentication":
		return "TriggerAuthentication"
	case "dependsOn":
		return o.Kind
	}
	return g.kindEnding(stem)
}

// kindEnding returns the longest kind of the cluster that the words of a key end with, or "".
func (g *Graph) kindEnding(key string) string {
	lower := strings.ToLower(key)
	if len(lower) != len(key) {
		return ""
	}
	for i := range len(key) {
		startsWord := i == 0 || key[i] != lower[i]
		if startsWord && g.kinds[lower[i:]] != "" {
			return g.kinds[lower[i:]]
		}
	}
	return ""
}
