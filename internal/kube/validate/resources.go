package validate

import (
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
)

func containerResources(f *field) {
	limits, requests := f.get("limits"), f.get("requests")
	for _, amount := range slices.Concat(limits.entries(), requests.entries()) {
		containerResource(amount)
		if strings.HasPrefix(amount.key, "hugepages-") && !f.inDoubt() && !slices.ContainsFunc([]*field{limits, requests}, hasCPUOrMemory) {
			amount.forbid("without cpu or memory")
		}
	}
	for _, request := range requests.entries() {
		limit := limits.get(request.key)
		request.notAbove(limit)
		if !isExtended(request.key) && !strings.HasPrefix(request.key, "hugepages-") {
			continue
		}
		// These cannot be overcommitted.
		if !limits.has(request.key) {
			limit.missing().Hint("this resource needs a limit that equals its request")
		}
		limit.notAbove(request)
	}
}

// podResources checks what a pod asks for as a whole, and the claims that its containers share.
func podResources(spec *field) {
	limits := spec.get("resources", "limits")
	claims := spec.get("resourceClaims")
	for _, request := range spec.get("resources", "requests").entries() {
		request.notAbove(limits.get(request.key))
	}
	for _, claim := range claims.items() {
		claim.exactlyOne("resourceClaimName", "resourceClaimTemplateName")
	}
	for _, resources := range spec.get("containers").each("resources") {
		for _, limit := range limits.entries() {
			resources.get("limits", limit.key).notAbove(limit)
		}
		for _, name := range resources.get("claims").each("name") {
			if !claims.inDoubt() && !slices.ContainsFunc(claims.each("name"), func(own *field) bool { return own.is(name.text()) }) {
				name.fail("the pod has no such item in resourceClaims")
			}
		}
	}
}

func hasCPUOrMemory(amounts *field) bool { return amounts.has("cpu") || amounts.has("memory") }

func containerResource(amount *field) {
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	name := amount.key
	isKnown := strings.Contains(name, "/") || strings.HasPrefix(name, "hugepages-") || slices.Contains(standard, name)
	if labelKey(name) != "" || !isKnown {
		amount.invalidKey("cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME").Hint(diag.DidYouMean(name, standard))
	}
	amount.notNegativeQuantity()
	if quantity, ok := amount.quantity(); ok && isExtended(amount.key) && quantity.MilliValue()%1000 != 0 {
		amount.expected("a whole number")
	}
}

// isExtended reports whether a resource is a third party's, such as a GPU.
func isExtended(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/") && !isPending(name)
}

func quota(spec *field) {
	standard := []string{
		"cpu", "memory", "ephemeral-storage", "storage", "limits.cpu", "limits.memory", "limits.ephemeral-storage",
		"requests.cpu", "requests.memory", "requests.ephemeral-storage", "requests.storage", "configmaps", "persistentvolumeclaims",
		"pods", "replicationcontrollers", "resourcequotas", "secrets", "services", "services.loadbalancers", "services.nodeports",
	}
	for _, amount := range spec.get("hard").entries() {
		if name := amount.key; !strings.Contains(name, "/") && !strings.Contains(name, "hugepages-") && !slices.Contains(standard, name) {
			amount.invalidKey("a standard resource, or a name with a slash such as count/deployments.apps").
				Hint(diag.DidYouMean(name, standard))
		}
		amount.notNegativeQuantity()
	}
}

func limitRange(f *field) {
	kind := f.get("type")
	if !strings.Contains(kind.text(), "/") {
		kind.oneOf("Container", "Pod", "PersistentVolumeClaim")
	}
	if kind.is("Pod") {
		f.get("default").forbid("with the type Pod")
		f.get("defaultRequest").forbid("with the type Pod")
	}
	ascending := f.pick("min", "defaultRequest", "default", "max")
	for i, lower := range ascending {
		for _, amount := range lower.entries() {
			for _, upper := range ascending[i+1:] {
				amount.notAbove(upper.get(amount.key))
			}
		}
	}
}

func priorityClass(f *field) {
	const highest = 1_000_000_000
	switch name := f.get("metadata", "name"); {
	case name.is("system-node-critical", "system-cluster-critical") || name.isPending():
	case strings.HasPrefix(name.text(), "system-"):
		name.expected("a name that does not start with system-")
	default:
		if value, _ := f.get("value").integer(); value > highest {
			f.get("value").expected("at most 1000000000")
		}
	}
}
