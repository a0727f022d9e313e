package validate

import (
	"math"
	"slices"
)

func podTemplate(f *field) {
	labelsAndAnnotations(f.get("metadata"))
	appArmorAnnotations(f)
}

func containersOf(spec *field) []*field {
	return slices.Concat(spec.get("initContainers").items(), spec.get("containers").items())
}

// namesContainer reports f, which holds a name, if a pod has no container of that name.
func (f *field) namesContainer(name string, spec *field) {
	mayBeMeant := func(container *field) bool { return !container.get("name").isNot(name) }
	if slices.ContainsFunc(containersOf(spec), mayBeMeant) {
		return
	}
	if !spec.get("containers").isClosed() && !spec.get("initContainers").isClosed() {
		f.fail("the pod has no such container")
	}
}

func pod(spec *field) {
	spec.require("containers")
	spec.get("ephemeralContainers").forbid("in a manifest")
	unique(slices.Concat(spec.get("containers").each("name"), spec.get("initContainers").each("name")))
	for _, name := range spec.pick("serviceAccountName", "nodeName", "priorityClassName", "runtimeClassName") {
		name.follows(dnsSubdomain)
	}
	if !spec.get("serviceAccountName").isSet() {
		spec.get("serviceAccount").follows(dnsSubdomain)
	}
	if spec.kind.Kind != "StatefulSet" { // That sets both itself.
		spec.get("hostname").follows(dnsLabel)
		spec.get("subdomain").follows(dnsLabel)
	}
	for _, name := range slices.Concat(spec.get("readinessGates").each("conditionType"), spec.get("schedulingGates").each("name")) {
		name.follows(labelKey)
	}
	spec.get("activeDeadlineSeconds").between(1, math.MaxInt32)
	for _, init := range spec.get("initContainers").items() {
		if init.get("restartPolicy").isNot("Always") {
			for _, f := range init.pick("lifecycle", "livenessProbe", "readinessProbe", "startupProbe") {
				f.forbid("in an init container, unless its restartPolicy is Always")
			}
		}
	}
	isolation(spec)
	operatingSystem(spec)
	podResources(spec)
	sleeps(spec)
	hostPorts(spec)
	podDNS(spec)
	podVolumes(spec)
	podScheduling(spec)
}

// sleeps checks that no hook sleeps through the grace period.
func sleeps(spec *field) {
	grace := spec.get("terminationGracePeriodSeconds")
	for _, container := range containersOf(spec) {
		for _, hook := range container.get("lifecycle").entries() {
			if seconds, _ := grace.integer(); seconds >= 0 {
				hook.get("sleep", "seconds").notAbove(grace)
			}
		}
	}
}

func hostPorts(spec *field) {
	var ports []*field
	for _, list := range spec.get("containers").each("ports") {
		ports = append(ports, list.items()...)
	}
	uniqueBy(ports, "hostPort", valuesOf("hostPort", "protocol", "hostIP"))
	if spec.get("hostNetwork").value != true {
		return
	}
	for _, port := range ports {
		host, own := port.get("hostPort"), port.get("containerPort")
		if host.isSet() && !own.inDoubt() && !host.inDoubt() && host.value != own.value {
			host.expected("the same as containerPort, since hostNetwork is true")
		}
	}
}

func podDNS(spec *field) {
	config := spec.get("dnsConfig")
	if spec.get("dnsPolicy").is("None") {
		config.require("nameservers")
	}
	servers := config.get("nameservers")
	servers.itemsFollow(ipAddress)
	if len(servers.items()) > 3 {
		servers.expected("at most 3 items")
	}
	config.get("searches").itemsFollow(searchDomain)
	for _, option := range config.get("options").items() {
		option.require("name")
	}
	for _, alias := range spec.get("hostAliases").items() {
		alias.get("ip").follows(ipAddress)
		alias.get("hostnames").itemsFollow(dnsSubdomain)
	}
}
