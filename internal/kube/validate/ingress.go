package validate

import (
	"slices"
	"strings"
)

func ingress(f *field) {
	spec := f.get("spec")
	if rules := spec.get("rules"); !rules.isSet() && !spec.get("defaultBackend").isSet() && !spec.inDoubt() {
		spec.expected("rules or a defaultBackend")
	}
	class := spec.get("ingressClassName")
	annotation := f.get("metadata", "annotations", "kubernetes.io/ingress.class")
	class.follows(dnsSubdomain)
	if class.isSet() && !class.inDoubt() && annotation.isSet() && annotation.isNot(class.text()) {
		annotation.expected("the same as " + class.String())
	}
	for _, rule := range spec.get("rules").items() {
		host := rule.get("host")
		if ipAddress(host.text()) == "" {
			host.expected("a DNS name, not an IP address")
		}
		host.follows(hostName)
		if http := rule.get("http"); http.isSet() {
			http.require("paths")
		}
	}
	for _, tls := range spec.get("tls").items() {
		tls.get("hosts").itemsFollow(hostName)
		tls.get("secretName").follows(dnsSubdomain)
	}
}

func ingressPath(f *field) {
	path := f.get("path")
	path.follows(absolutePath)
	if !f.get("pathType").is("Exact", "Prefix") {
		return
	}
	f.require("path")
	closed := path.text() + "/"
	isInPath := func(part string) bool { return strings.Contains(closed, part) }
	if strings.Contains(path.text(), "//") || slices.ContainsFunc([]string{"/./", "/../", "%2f", "%2F"}, isInPath) {
		path.expected("a path without //, . or .. segments, or %2F")
	}
}

func ingressBackend(f *field) {
	f.exactlyOne("service", "resource")
	f.get("resource", "apiGroup").follows(dnsSubdomain)
	service := f.get("service")
	if !service.isSet() {
		return
	}
	service.require("name")
	service.get("name").follows(f.serviceNameSyntax())
	port := service.get("port")
	port.exactlyOne("number", "name")
	for _, each := range port.pick("number", "name") {
		if each.isSet() {
			each.port()
		}
	}
}
