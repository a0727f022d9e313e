package validate

import (
	"math"
	"slices"
)

func podTemplate(f *field) { labelsAndAnnotations(f.get("metadata")) }

func pod(spec *field) {
	spec.require("containers")
	spec.get("ephemeralContainers").forbid("in a manifest")
	unique(slices.Concat(spec.get("containers").each("name"), spec.get("initContainers").each("name")))
	for _, name := range spec.pick("serviceAccountName", "nodeName", "priorityClassName", "runtimeClassName") {
		name.follows(dnsSubdomain)
	}
	for _, name := range spec.pick("hostname", "subdomain") {
		name.follows(dnsLabel)
	}
	spec.get("activeDeadlineSeconds").between(1, math.MaxInt32)
	if spec.get("hostPID").value == true && spec.get("shareProcessNamespace").value == true {
		spec.get("shareProcessNamespace").forbid("together with hostPID")
	}
	for _, init := range spec.get("initContainers").items() {
		if init.get("restartPolicy").isNot("Always") {
			for _, f := range init.pick("lifecycle", "livenessProbe", "readinessProbe", "startupProbe") {
				f.forbid("in an init container, unless its restartPolicy is Always")
			}
		}
	}
	sleeps(spec)
	hostPorts(spec)
	podDNS(spec)
	podVolumes(spec)
	podScheduling(spec)
}

// sleeps checks that no hook sleeps through the grace period.
func sleeps(spec *field) {
	grace := spec.get("terminationGracePeriodSeconds")
	for _, lifecycle := range slices.Concat(spec.get("containers").each("lifecycle"), spec.get("initContainers").each("lifecycle")) {
		for _, hook := range lifecycle.entries() {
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
	for _, option := range config.get("options").items() {
		option.require("name")
	}
	for _, alias := range spec.get("hostAliases").items() {
		alias.get("ip").follows(ipAddress)
		alias.get("hostnames").itemsFollow(dnsSubdomain)
	}
}

func podSecurity(f *field) {
	for _, id := range append(f.pick("runAsUser", "runAsGroup", "fsGroup"), f.get("supplementalGroups").items()...) {
		id.between(0, math.MaxInt32)
	}
	unique(f.get("sysctls").each("name"))
}

func containerSecurity(f *field) {
	for _, id := range f.pick("runAsUser", "runAsGroup") {
		id.between(0, math.MaxInt32)
	}
	if f.get("allowPrivilegeEscalation").value != false {
		return
	}
	const condition = "when allowPrivilegeEscalation is false"
	if privileged := f.get("privileged"); privileged.value == true {
		privileged.forbid(condition)
	}
	for _, capability := range f.get("capabilities", "add").items() {
		if capability.is("CAP_SYS_ADMIN") {
			capability.forbid(condition)
		}
	}
}

func securityProfile(f *field) {
	switch kind, profile := f.get("type"), f.get("localhostProfile"); {
	case kind.is("Localhost") && profile.value == nil:
		profile.missing()
	case kind.isNot("Localhost"):
		profile.forbid("unless the type is Localhost")
	}
}
