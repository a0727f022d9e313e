package validate

const rbacGroup = "rbac.authorization.k8s.io"

func policyRule(f *field) {
	f.require("verbs")
	switch urls := f.get("nonResourceURLs"); {
	case urls.isClosed():
	case !urls.isSet():
		if groups := f.get("apiGroups"); !groups.isSet() {
			groups.missing().Hint(`the core group is ""`)
		}
		f.require("resources")
	case f.kind.Kind == "Role":
		urls.forbid("in a Role")
	default:
		for _, other := range f.pick("apiGroups", "resources", "resourceNames") {
			other.forbid("together with nonResourceURLs")
		}
	}
}

func aggregationRule(f *field) { f.require("clusterRoleSelectors") }

func roleRef(f *field) {
	f.require("kind", "name")
	f.get("apiGroup").oneOf(rbacGroup)
	f.get("name").follows(pathSegment)
	if f.kind.Kind == "RoleBinding" {
		f.get("kind").oneOf("Role", "ClusterRole")
	} else {
		f.get("kind").oneOf("ClusterRole")
	}
}

func subject(f *field) {
	f.require("kind", "name")
	kind, group := f.get("kind"), f.get("apiGroup")
	kind.oneOf("ServiceAccount", "User", "Group")
	switch {
	case kind.is("User", "Group"):
		group.oneOf(rbacGroup)
	case kind.is("ServiceAccount"):
		group.forbid("for a ServiceAccount")
		f.get("name").follows(dnsSubdomain)
		if f.kind.Kind == "ClusterRoleBinding" {
			f.require("namespace")
		}
	}
}
