package validate

import (
	"strings"

	"github.com/kply/kply/internal/kube/apischema"
)

// identity checks the object's own metadata.
func identity(metadata *field) {
	if name := metadata.get("name"); isEmpty(name.value) && metadata.get("generateName").value == nil {
		name.missing()
	}
	kind := metadata.kind
	metadata.get("name").follows(metadata.nameSyntax())
	if !kind.ClusterScoped && !kind.Guessed {
		metadata.get("namespace").follows(dnsLabel)
	}
	for _, finalizer := range metadata.get("finalizers").items() {
		finalizer.follows(labelKey)
		lacksDomain := !strings.Contains(finalizer.text(), "/")
		if needsQualifiedFinalizers(kind) && lacksDomain && finalizer.isNot("kubernetes", "orphan", "foregroundDeletion") {
			finalizer.expected("a name with a domain, such as example.com/cleanup")
		}
	}
	labelsAndAnnotations(metadata)
}

func needsQualifiedFinalizers(kind *apischema.Kind) bool {
	return kind.BuiltIn &&
		(kind.APIVersion == "v1" && kind.Kind != "Event" || kind.APIVersion == "apps/v1" || kind.APIVersion == "batch/v1")
}

func (c *checker) nameSyntax() syntax {
	kind := c.kind
	switch {
	case kind.Guessed:
		return pathSegment
	case !kind.BuiltIn:
		return dnsSubdomain
	}
	switch kind.Kind {
	case "Namespace", "StatefulSet":
		return dnsLabel
	case "Service":
		return c.serviceNameSyntax()
	case "CronJob":
		return cronJobName
	case "APIService", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding", "ClusterTrustBundle", "CSIDriver", "Event",
		"IPAddress", "PodDisruptionBudget", "Role", "RoleBinding":
		return pathSegment
	}
	return dnsSubdomain
}

func labelsAndAnnotations(metadata *field) {
	labels(metadata.get("labels"))
	annotations := metadata.get("annotations")
	annotations.keysFollow(annotationKey)
	size := 0
	for _, entry := range annotations.entries() {
		size += len(entry.key) + len(entry.text())
	}
	if size > 256<<10 {
		annotations.expected("at most 256 KiB in all")
	}
}

func labels(f *field) {
	f.keysFollow(labelKey)
	for _, entry := range f.entries() {
		entry.follows(labelValue)
	}
}

func labelSelector(f *field) {
	if strings.HasPrefix(f.kind.APIVersion, "autoscaling/") {
		return // The server leaves the selectors of metrics to their adapter.
	}
	labels(f.get("matchLabels"))
	for _, expression := range f.get("matchExpressions").items() {
		expression.get("operator").oneOf("In", "NotIn", "Exists", "DoesNotExist")
		requirement(expression)
		expression.get("values").itemsFollow(labelValue)
	}
}

// requirement checks one expression of a selector of labels or of nodes.
func requirement(f *field) {
	f.require("key", "operator")
	f.get("key").follows(labelKey)
	operator, values := f.get("operator"), f.get("values")
	switch {
	case operator.is("In", "NotIn"):
		f.require("values")
	case operator.is("Exists", "DoesNotExist"):
		values.forbid("with the operator " + operator.text())
	case operator.is("Gt", "Lt") && len(values.items()) != 1:
		values.expected("one value for the operator " + operator.text())
	}
}
