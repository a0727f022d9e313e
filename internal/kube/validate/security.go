package validate

import (
	"math"
	"strings"
)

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
	kind, profile := f.get("type"), f.get("localhostProfile")
	switch {
	case kind.is("Localhost") && profile.value == nil:
		profile.missing()
	case kind.isNot("Localhost"):
		profile.forbid("unless the type is Localhost")
	case f.key == "seccompProfile":
		profile.follows(relativePath)
	}
}

// isolation checks the namespaces that a pod shares with its node.
func isolation(spec *field) {
	if spec.get("hostPID").value == true && spec.get("shareProcessNamespace").value == true {
		spec.get("shareProcessNamespace").forbid("together with hostPID")
	}
	if users := spec.get("hostUsers"); users.value == false {
		for _, shared := range spec.pick("hostPID", "hostIPC") {
			shared.forbid("when hostUsers is false")
		}
		if !spec.isOn(userNamespacesOnHostNetwork) {
			spec.get("hostNetwork").forbid("when hostUsers is false").Hint(gateHint(userNamespacesOnHostNetwork))
		}
	} else if !users.inDoubt() {
		for _, container := range containersOf(spec) {
			if mount := container.get("securityContext", "procMount"); mount.is("Unmasked") {
				mount.fail("Unmasked needs hostUsers: false")
			}
		}
	}
	for _, name := range spec.get("securityContext", "sysctls").each("name") {
		if spec.get("hostNetwork").value == true && strings.HasPrefix(name.text(), "net.") {
			name.forbid("when hostNetwork is true")
		}
	}
}

// operatingSystem checks that a pod which names its system has no settings of the other.
func operatingSystem(spec *field) {
	system := spec.get("os", "name")
	system.oneOf("linux", "windows")
	if !system.is("linux", "windows") {
		return
	}
	contexts := []*field{spec.get("securityContext")}
	for _, container := range containersOf(spec) {
		contexts = append(contexts, container.get("securityContext"))
	}
	foreign := []string{"windowsOptions"}
	if system.is("windows") {
		foreign = []string{
			"allowPrivilegeEscalation", "appArmorProfile", "capabilities", "fsGroup", "privileged", "readOnlyRootFilesystem",
			"runAsGroup", "runAsUser", "seLinuxOptions", "seccompProfile",
		}
	}
	for _, context := range contexts {
		for _, setting := range context.pick(foreign...) {
			setting.forbid("in a pod for " + system.text())
		}
	}
}

// appArmorAnnotations checks the profiles that the annotations of a pod or a template give to its containers.
func appArmorAnnotations(f *field) {
	for _, entry := range f.get("metadata", "annotations").entries() {
		container, ok := strings.CutPrefix(entry.key, "container.apparmor.security.beta.kubernetes.io/")
		if !ok {
			continue
		}
		entry.asKey().namesContainer(container, f.get("spec"))
		if entry.value != "" && !strings.HasPrefix(entry.text(), "localhost/") {
			entry.oneOf("runtime/default", "unconfined", "localhost/NAME")
		}
	}
}
