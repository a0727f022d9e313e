package validate

import (
	"slices"
	"strings"
)

func autoscaler(spec *field) {
	target := spec.get("scaleTargetRef")
	target.get("name").follows(pathSegment)
	if target.get("kind").isNot("ReplicationController") {
		if version := target.get("apiVersion"); strings.Count(version.text(), "/") != 1 {
			version.expected("a group and version, such as apps/v1")
		}
	}
	least, most := spec.get("minReplicas"), spec.get("maxReplicas")
	leastReplicas(least, spec.get("metrics"))
	most.atLeast(1)
	if !most.inDoubt() {
		least.notAbove(most)
	}
	spec.get("targetCPUUtilizationPercentage").atLeast(1)
}

// leastReplicas allows 0 only with a metric that can be had while no pod runs.
func leastReplicas(least, metrics *field) {
	outlivesPods := func(kind *field) bool { return !kind.isNot("Object", "External") }
	switch {
	case least.value != int64(0) || !slices.ContainsFunc(metrics.each("type"), outlivesPods):
		least.atLeast(1)
	case !least.isOn(scaleToZero):
		least.expected("at least 1").Hint(gateHint(scaleToZero))
	}
}

func metric(f *field) {
	kind := f.get("type")
	f.require("type")
	kind.oneOf("ContainerResource", "External", "Object", "Pods", "Resource")
	if kind.inDoubt() {
		return
	}
	// Each type has the field of its name.
	source := f.get(strings.ToLower(kind.text()[:1]) + kind.text()[1:])
	if source.value == nil {
		source.missing()
		return
	}
	for _, other := range f.pick(f.keysBut("type", source.key)...) {
		other.forbid("with the type " + kind.text())
	}
	source.get("container").follows(dnsLabel)
	source.get("metric", "name").follows(pathSegment)
	target := source.get("target")
	target.get("type").oneOf("Utilization", "Value", "AverageValue")
	target.get("averageUtilization").atLeast(1)
	target.get("value").positiveQuantity()
	target.get("averageValue").positiveQuantity()
	switch kind.text() {
	case "Resource", "ContainerResource":
		target.exactlyOne("averageUtilization", "averageValue")
	case "External":
		target.exactlyOne("value", "averageValue")
	case "Pods":
		target.require("averageValue")
	case "Object":
		if !target.get("value").isSet() {
			target.exactlyOne("value", "averageValue")
		}
	}
}

func scalingRules(f *field) {
	f.get("stabilizationWindowSeconds").between(0, 3600)
	f.get("selectPolicy").oneOf("Max", "Min", "Disabled")
	if f.get("policies").value != nil { // Only an absent list gets the default.
		f.require("policies")
	}
	for _, policy := range f.get("policies").items() {
		policy.get("type").oneOf("Pods", "Percent")
		policy.get("value").atLeast(1)
		policy.get("periodSeconds").between(1, 1800)
	}
}
