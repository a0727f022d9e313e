package validate

import (
	"fmt"
	"slices"
	"strings"
)

// customDefinition checks a CustomResourceDefinition itself.
func customDefinition(f *field) {
	spec := f.get("spec")
	spec.require("group", "versions")
	spec.get("scope").oneOf("Cluster", "Namespaced")
	group, names := spec.get("group"), spec.get("names")
	group.follows(func(text string) string { return domain(text, 2) })
	for _, name := range append(names.pick("plural", "singular"), names.get("shortNames").items()...) {
		name.follows(serviceName)
	}
	name, plural := f.get("metadata", "name"), names.get("plural")
	if !group.inDoubt() && !plural.inDoubt() && name.isNot(plural.text()+"."+group.text()) {
		name.expected("spec.names.plural, a dot and spec.group")
	}
	versions := spec.get("versions")
	unique(versions.each("name"))
	storage := versions.each("storage")
	if !slices.ContainsFunc(storage, (*field).inDoubt) && len(slices.DeleteFunc(storage, func(f *field) bool { return f.value != true })) != 1 {
		versions.expected("exactly one version with storage: true")
	}
	for _, version := range versions.items() {
		version.get("name").follows(serviceName)
		schema := version.get("schema")
		schema.require("openAPIV3Schema")
		structural(schema.get("openAPIV3Schema"))
	}
}

// structural checks that a CRD's schema gives every value a type.
func structural(schema *field) {
	if _, isMap := schema.value.(map[string]any); !isMap {
		return
	}
	kind := schema.get("type")
	kind.oneOf("array", "boolean", "integer", "number", "object", "string")
	if !kind.isSet() && !schema.get("x-kubernetes-int-or-string").isSet() && !schema.get("x-kubernetes-preserve-unknown-fields").isSet() {
		kind.missing()
	}
	if items := schema.get("items"); kind.is("array") && items.value == nil {
		items.missing()
	}
	if values := schema.get("additionalProperties"); schema.get("properties").isSet() && values.value != true {
		values.forbid("together with properties")
	}
	if unique := schema.get("uniqueItems"); unique.value == true {
		unique.forbid("in a CRD").Hint("use x-kubernetes-list-type: set")
	}
	for _, inner := range append(schema.get("properties").entries(), schema.pick("items", "additionalProperties")...) {
		structural(inner)
	}
}

func domain(text string, leastLabels int) string {
	if strings.Count(text, ".") < leastLabels-1 {
		return fmt.Sprintf("a DNS name of at least %d parts", leastLabels)
	}
	return dnsSubdomain(text)
}

func webhooks(f *field) {
	unique(f.get("webhooks").each("name"))
	for _, hook := range f.get("webhooks").items() {
		hook.require("name", "admissionReviewVersions")
		hook.get("name").follows(func(text string) string { return domain(strings.TrimSuffix(text, "."), 3) })
		hook.get("sideEffects").oneOf("None", "NoneOnDryRun")
		hook.get("timeoutSeconds").between(1, 30)
		client := hook.get("clientConfig")
		client.exactlyOne("service", "url")
		client.get("service", "port").portNumber()
		if path := client.get("service", "path"); path.value != "" {
			path.follows(absolutePath)
		}
		if url := client.get("url"); url.isSet() && !strings.HasPrefix(strings.ToLower(url.text()), "https://") {
			url.expected("a URL that starts with https://")
		}
		for _, rule := range hook.get("rules").items() {
			rule.require("operations", "apiGroups", "apiVersions", "resources")
		}
	}
}
