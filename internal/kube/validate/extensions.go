package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apischema"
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
	if text := "." + group.text(); strings.HasSuffix(text, ".k8s.io") || strings.HasSuffix(text, ".kubernetes.io") {
		f.get("metadata", "annotations").require("api-approved.kubernetes.io")
	}
	if preserve := spec.get("preserveUnknownFields"); preserve.value == true {
		preserve.forbid("in this version").Hint("use x-kubernetes-preserve-unknown-fields in the schema")
	}
	conversion(spec.get("conversion"))
	versions := spec.get("versions")
	unique(versions.each("name"))
	storage := versions.each("storage")
	isNotTrue := func(f *field) bool { return f.value != true }
	if !slices.ContainsFunc(storage, (*field).inDoubt) && len(slices.DeleteFunc(storage, isNotTrue)) != 1 {
		versions.expected("exactly one version with storage: true")
	}
	for _, version := range versions.items() {
		version.get("name").follows(serviceName)
		schema := version.get("schema")
		schema.require("openAPIV3Schema")
		structural(schema.get("openAPIV3Schema"))
		for _, inner := range schema.get("openAPIV3Schema", "properties", "metadata", "properties").entries() {
			if inner.key != "name" && inner.key != "generateName" {
				inner.fail("only name and generateName may be described")
			}
		}
		for _, column := range version.get("additionalPrinterColumns").items() {
			column.get("type").oneOf("boolean", "date", "integer", "number", "string")
			if path := column.get("jsonPath"); path.isSet() && !strings.HasPrefix(path.text(), ".") {
				path.expected("a path that starts with a dot")
			}
		}
	}
}

func conversion(f *field) {
	strategy, hook := f.get("strategy"), f.get("webhook")
	switch {
	case strategy.is("Webhook"):
		hook.require("clientConfig")
		reviewVersions(hook.get("conversionReviewVersions"))
	case strategy.is("None"):
		hook.get("clientConfig").forbid("with the strategy None")
	default:
		strategy.oneOf("None", "Webhook")
	}
}

// reviewVersions checks that a webhook takes a version which the server can send.
func reviewVersions(list *field) {
	if items := list.items(); len(items) > 0 && !slices.ContainsFunc(items, func(f *field) bool { return !f.isNot("v1", "v1beta1") }) {
		list.expected("v1 or v1beta1 among them")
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
	if value := schema.get("default"); value.value != nil {
		if name, ok := hasType(&apischema.Schema{Type: kind.text()}, value.value); !ok {
			value.expected(name)
		}
	}
	if pattern := schema.get("pattern"); pattern.isSet() {
		_, err := schema.budget().Matches(pattern.text(), "")
		if err != nil && !pattern.isOverBudget("pattern", pattern.text()) {
			pattern.expected("a regular expression in Go's syntax")
		}
	}
	for _, key := range schema.get("x-kubernetes-list-map-keys").items() {
		item := schema.get("items")
		isRequired := slices.ContainsFunc(item.get("required").items(), func(f *field) bool { return f.is(key.text()) })
		if !isRequired && item.get("properties", key.text(), "default").value == nil {
			key.expected("a property that the items require, or that has a default")
		}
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
		reviewVersions(hook.get("admissionReviewVersions"))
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
			for _, list := range rule.pick("operations", "apiGroups", "apiVersions") {
				if items := list.items(); len(items) > 1 && slices.ContainsFunc(items, func(f *field) bool { return f.is("*") }) {
					list.expected("* alone, or no *")
				}
			}
		}
	}
}
