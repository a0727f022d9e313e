package gitops

import (
	"slices"
	"strings"

	"github.com/kply/kply/resource"
)

// Many charts ask for Gateway API and for the Prometheus operator, whose CRDs often come from a script, or from
// a chart that is not at hand. A cluster that is given their objects must serve them all the same.

// apisUsedBy returns those of their APIs without which some objects cannot be applied.
func apisUsedBy(objects []*resource.Resource) (apis []string) {
	for _, object := range objects {
		id := object.Id()
		switch id.Group() {
		case "gateway.networking.k8s.io":
			apis = append(apis, id.APIVersion, id.APIVersion+"/"+id.Kind)
			if id.Kind == "Gateway" {
				apis = append(apis, id.APIVersion+"/HTTPRoute")
			}
		case "monitoring.coreos.com":
			apis = append(apis, id.APIVersion, id.APIVersion+"/"+id.Kind)
		}
	}
	return apis
}

// withUsedAPIs returns the APIs that CRDs define, and those that objects use in the groups that have no CRD.
func withUsedAPIs(defined, used []string) []string {
	groupOf := func(api string) string {
		group, _, _ := strings.Cut(api, "/")
		return group
	}
	isDefined := map[string]bool{}
	for _, api := range defined {
		isDefined[groupOf(api)] = true
	}
	return append(defined, slices.DeleteFunc(used, func(api string) bool { return isDefined[groupOf(api)] })...)
}
