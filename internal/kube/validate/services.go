package validate

import "strings"

func service(spec *field) {
	kind, address := spec.get("type"), spec.get("clusterIP")
	if addresses := spec.get("clusterIPs").items(); len(addresses) > 0 && address.isNot(addresses[0].text()) {
		addresses[0].expected("the same as " + address.String())
	}
	if kind.isNot("ExternalName") && address.isNot("None") {
		spec.require("ports")
	}
	switch {
	case kind.is("ExternalName"):
		spec.require("externalName")
		spec.get("externalName").follows(func(text string) string { return dnsSubdomain(strings.TrimSuffix(text, ".")) })
		for _, f := range []*field{address, spec.get("ipFamilies"), spec.get("ipFamilyPolicy")} {
			f.forbid("with the type ExternalName")
		}
	case !address.is("None"):
		address.follows(ipAddress)
	case kind.is("NodePort", "LoadBalancer"):
		address.fail("None is not allowed with the type %s", kind.text())
	}
	families := spec.get("ipFamilies").items()
	unique(families)
	if len(families) > 1 && spec.get("ipFamilyPolicy").is("SingleStack") {
		families[1].forbid("with the policy SingleStack")
	}
	spec.get("trafficDistribution").oneOf("PreferClose", "PreferSameZone", "PreferSameNode")
	labels(spec.get("selector"))
	servicePorts(spec)
	serviceExposure(spec)
	if spec.get("sessionAffinity").is("ClientIP") {
		spec.get("sessionAffinityConfig", "clientIP", "timeoutSeconds").between(1, 86400)
	}
}

func servicePorts(spec *field) {
	ports := spec.get("ports").items()
	for _, port := range ports {
		if name := port.get("name"); len(ports) > 1 && !name.isSet() {
			name.missing().Hint("each port needs a name if there are several")
		}
		if spec.get("type").is("ClusterIP") {
			port.get("nodePort").forbid("with the type ClusterIP")
		}
	}
	unique(spec.get("ports").each("name"))
	uniqueBy(ports, "port and protocol", valuesOf("port", "protocol"))
	uniqueBy(ports, "nodePort and protocol", valuesOf("nodePort", "protocol"))
}

func servicePort(f *field) {
	f.get("name").follows(dnsLabel)
	f.get("appProtocol").follows(labelKey)
	f.get("port").portNumber()
	for _, optional := range f.pick("targetPort", "nodePort") {
		if optional.isSet() {
			optional.port()
		}
	}
}

// serviceExposure checks the fields that are for traffic from outside the cluster.
func serviceExposure(spec *field) {
	kind := spec.get("type")
	external := spec.get("externalIPs")
	policy := spec.get("externalTrafficPolicy")
	external.itemsFollow(reachableAddress)
	spec.get("loadBalancerClass").follows(labelKey)
	if kind.isNot("NodePort", "LoadBalancer") && !external.isSet() {
		policy.forbid("unless the type is NodePort or LoadBalancer, or there are externalIPs")
	}
	if kind.isNot("LoadBalancer") {
		ranges := spec.root().get("metadata", "annotations", "service.beta.kubernetes.io/load-balancer-source-ranges")
		for _, f := range append(spec.pick("loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"), ranges) {
			f.forbid("unless the type is LoadBalancer")
		}
	}
	if kind.isNot("LoadBalancer") || policy.isNot("Local") {
		spec.get("healthCheckNodePort").forbid("unless the type is LoadBalancer and externalTrafficPolicy is Local")
	}
	spec.get("loadBalancerSourceRanges").itemsFollow(func(text string) string { return cidr(strings.TrimSpace(text)) })
}

func endpointSubset(f *field) {
	if !f.get("notReadyAddresses").isSet() {
		f.require("addresses")
	}
	for _, addresses := range f.pick("addresses", "notReadyAddresses") {
		for _, address := range addresses.each("ip") {
			address.follows(reachableAddress)
		}
	}
	ports := f.get("ports").items()
	for _, port := range ports {
		port.get("port").portNumber()
		if len(ports) > 1 {
			port.require("name")
		}
	}
}
