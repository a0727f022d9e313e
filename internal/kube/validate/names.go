package validate

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// A syntax returns what it expects of a text that does not follow it, or else "".
type syntax func(text string) string

func unless(faults []string, expected string) string {
	if len(faults) == 0 {
		return ""
	}
	return expected
}

const ends = ", with a letter or digit at each end"

func dnsSubdomain(text string) string {
	return unless(validation.IsDNS1123Subdomain(text), "at most 253 lower-case letters, digits, dashes and dots"+ends)
}

func dnsLabel(text string) string {
	return unless(validation.IsDNS1123Label(text), "at most 63 lower-case letters, digits and dashes"+ends)
}

func serviceName(text string) string {
	return unless(validation.IsDNS1035Label(text), "at most 63 lower-case letters, digits and dashes, starting with a letter and not ending with a dash")
}

func cronJobName(text string) string {
	if len(text) > 52 {
		return "at most 52 characters"
	}
	return dnsSubdomain(text)
}

func pathSegment(text string) string {
	if text == "." || text == ".." || strings.ContainsAny(text, "/%") {
		return "a name without / or %, other than . and .."
	}
	return ""
}

func portName(text string) string {
	return unless(validation.IsValidPortName(text), "at most 15 lower-case letters, digits and single dashes"+ends)
}

func dataKey(text string) string {
	return unless(validation.IsConfigMapKey(text), "at most 253 letters, digits, dashes, underscores and dots")
}

func labelKey(text string) string {
	return unless(validation.IsQualifiedName(text), "an optional DNS name and slash, then at most 63 letters, digits, dashes, underscores and dots"+ends)
}

func annotationKey(text string) string { return labelKey(strings.ToLower(text)) }

func labelValue(text string) string {
	return unless(validation.IsValidLabelValue(text), "a label value: at most 63 letters, digits, dashes, underscores and dots"+ends)
}

// nameSyntax returns the rule for the names of the object's kind.
func (c *checker) nameSyntax() syntax {
	switch {
	case c.kind.Guessed:
		return pathSegment
	case !c.kind.BuiltIn:
		return dnsSubdomain
	}
	switch c.kind.Kind {
	case "Namespace", "StatefulSet":
		return dnsLabel
	case "Service":
		return serviceName
	case "CronJob":
		return cronJobName
	case "APIService", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding", "CSIDriver", "Event", "IPAddress",
		"PodDisruptionBudget", "Role", "RoleBinding":
		return pathSegment
	}
	return dnsSubdomain
}

// identity checks the object's own metadata.
func (c *checker) identity() {
	path := yamlpath.Of("metadata")
	metadata := apiobject.MapAt(c.object.Data, "metadata")
	if (metadata["name"] == nil || metadata["name"] == "") && metadata["generateName"] == nil {
		c.report(c.errorf(c.object.At(path), "missing required field metadata.name"))
	}
	c.text(metadata["name"], path.Key("name"), c.nameSyntax())
	if !c.kind.ClusterScoped && !c.kind.Guessed {
		c.text(metadata["namespace"], path.Key("namespace"), dnsLabel)
	}
	c.labelsAndAnnotations(metadata, path)
}

func (c *checker) labelsAndAnnotations(metadata apiobject.Map, path yamlpath.Path) {
	c.labels(apiobject.MapAt(metadata, "labels"), path.Key("labels"))
	c.keys(apiobject.MapAt(metadata, "annotations"), path.Key("annotations"), annotationKey)
}

func (c *checker) labels(labels apiobject.Map, path yamlpath.Path) {
	c.keys(labels, path, labelKey)
	for _, key := range apiobject.Keys(labels) {
		c.text(labels[key], path.Key(key), labelValue)
	}
}

func (c *checker) keys(m apiobject.Map, path yamlpath.Path, rule syntax) {
	for _, key := range apiobject.Keys(m) {
		if expected := rule(key); expected != "" {
			c.report(c.errorf(c.object.KeyAt(path.Key(key)), "invalid key %s: expected %s", path.Key(key), expected))
		}
	}
}

// text checks a string, if it is one and is not empty.
func (c *checker) text(value any, path yamlpath.Path, rule syntax) {
	if text := apiobject.Text(value); text != "" && rule(text) != "" {
		c.report(c.expected(path, rule(text)))
	}
}
