package admission

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/yaml/node"
)

// A violation is one way in which a pod falls short of a Pod Security Standard.
type violation struct {
	at field
	// text continues a sentence that starts with the name of the level.
	text, hint string
	// isOmission means that something is not set, which a webhook might yet set.
	isOmission bool
}

// An audit holds one pod to the standards of one release.
type audit struct {
	release  apischema.Release
	metadata field
	// pod is its spec, which has a securityContext as each container does.
	pod        holder
	containers []holder
	found      []violation
}

// A holder is the pod or one of its containers.
type holder struct {
	field
	name string
}

func (h holder) setting(keys ...string) field { return h.get("securityContext").get(keys...) }

func violationsOf(template field, isRestricted bool, release apischema.Release) []violation {
	a := &audit{release: release, metadata: template.get("metadata"), pod: holder{template.get("spec"), "the pod"}}
	for _, container := range containersOf(a.pod.field) {
		a.containers = append(a.containers, holder{container, "the container " + container.get("name").text()})
	}
	a.host()
	a.profiles()
	a.sysctls()
	a.capabilities(isRestricted)
	a.procMounts(isRestricted)
	a.volumes(isRestricted)
	if isRestricted {
		a.users()
		a.demands()
	}
	return a.found
}

func (a *audit) holders() []holder { return append([]holder{a.pod}, a.containers...) }

func (a *audit) forbid(at field, what string, in holder) {
	if !at.isPending() {
		text := fmt.Sprintf("forbids %s in %s", what, in.name)
		a.found = append(a.found, violation{at: at, text: text, hint: "remove it, or lower the namespace's level"})
	}
}

// allow forbids all values but some. The empty text stands for none.
func (a *audit) allow(at field, what string, in holder, allowed ...string) {
	if !slices.Contains(allowed, at.text()) {
		a.forbid(at, what, in)
	}
}

func (a *audit) demand(at field, setting string, of holder) {
	a.found = append(a.found, violation{
		at: at, text: fmt.Sprintf("needs %s in %s", setting, of.name), hint: "set that in its securityContext",
		isOmission: !at.isSet() || node.IsList(at.value),
	})
}

// host checks the settings that give a pod access to its node.
func (a *audit) host() {
	for _, key := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		if shared := a.pod.get(key); shared.is("true") {
			a.forbid(shared, key, a.pod)
		}
	}
	for _, h := range a.holders() {
		if process := h.setting("windowsOptions", "hostProcess"); process.is("true") {
			a.forbid(process, "hostProcess", h)
		}
	}
	for _, c := range a.containers {
		if setting := c.setting("privileged"); setting.is("true") {
			a.forbid(setting, "privileged: true", c)
		}
		for _, port := range c.get("ports").items() {
			a.allow(port.get("hostPort"), "a hostPort", c, "", "0")
		}
		if a.release >= 34 {
			a.probedHosts(c)
		}
	}
}

func (a *audit) probedHosts(c holder) {
	for _, handler := range []field{
		c.get("livenessProbe"), c.get("readinessProbe"), c.get("startupProbe"),
		c.get("lifecycle", "postStart"), c.get("lifecycle", "preStop"),
	} {
		for _, action := range []string{"httpGet", "tcpSocket"} {
			a.allow(handler.get(action, "host"), "a host for a probe or a hook", c, "")
		}
	}
}

// profiles checks the settings of AppArmor, SELinux and seccomp.
func (a *audit) profiles() {
	seLinuxTypes := []string{"", "container_t", "container_init_t", "container_kvm_t"}
	if a.release >= 31 {
		seLinuxTypes = append(seLinuxTypes, "container_engine_t")
	}
	for _, h := range a.holders() {
		a.allow(h.setting("appArmorProfile", "type"), "an unconfined appArmorProfile", h, "", "RuntimeDefault", "Localhost")
		a.allow(h.setting("seLinuxOptions", "type"), "this SELinux type", h, seLinuxTypes...)
		a.allow(h.setting("seLinuxOptions", "user"), "an SELinux user", h, "")
		a.allow(h.setting("seLinuxOptions", "role"), "an SELinux role", h, "")
		if a.release >= 19 {
			a.allow(h.setting("seccompProfile", "type"), "an unconfined seccompProfile", h, "", "RuntimeDefault", "Localhost")
		}
	}
	annotations := a.metadata.get("annotations")
	for key := range node.Entries(annotations.value) {
		isSeccomp := key.Value == "seccomp.security.alpha.kubernetes.io/pod" ||
			strings.HasPrefix(key.Value, "container.seccomp.security.alpha.kubernetes.io/")
		switch {
		case strings.HasPrefix(key.Value, "container.apparmor.security.beta.kubernetes.io/"):
			a.annotatedProfile(annotations.get(key.Value), "AppArmor", "", "runtime/default")
		case isSeccomp && a.release < 19:
			a.annotatedProfile(annotations.get(key.Value), "seccomp", "runtime/default", "docker/default")
		}
	}
}

func (a *audit) annotatedProfile(profile field, of string, allowed ...string) {
	if !strings.HasPrefix(profile.text(), "localhost/") {
		a.allow(profile, "an annotation that lifts "+of, a.pod, allowed...)
	}
}

// safeSince returns the release from which a sysctl is allowed.
func safeSince(sysctl string) (release apischema.Release, isSafe bool) {
	switch sysctl {
	case "kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.tcp_syncookies", "net.ipv4.ping_group_range",
		"net.ipv4.ip_unprivileged_port_start":
		return 0, true
	case "net.ipv4.ip_local_reserved_ports":
		return 27, true
	case "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes":
		return 29, true
	case "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem":
		return 32, true
	case "net.ipv4.tcp_slow_start_after_idle", "net.ipv4.tcp_notsent_lowat":
		return 37, true
	}
	return 0, false
}

func (a *audit) sysctls() {
	for _, sysctl := range a.pod.setting("sysctls").items() {
		name := sysctl.get("name")
		if since, isSafe := safeSince(name.text()); !isSafe || a.release < since {
			a.forbid(name, "this sysctl", a.pod)
		}
	}
}

func (a *audit) capabilities(isRestricted bool) {
	allowed := []string{
		"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
		"NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
	}
	if isRestricted && a.release >= 22 && !a.isExemptOnWindows() {
		allowed = []string{"NET_BIND_SERVICE"}
	}
	for _, c := range a.containers {
		for _, added := range c.setting("capabilities", "add").items() {
			a.allow(added, "adding this capability", c, allowed...)
		}
	}
}

func (a *audit) isExemptOnWindows() bool {
	return a.release >= 25 && a.pod.get("os", "name").text() == "windows"
}

func (a *audit) hasOwnUsers() bool {
	users := a.pod.get("hostUsers")
	return a.release >= 35 && (users.is("false") || users.isPending())
}

func (a *audit) procMounts(isRestricted bool) {
	if a.hasOwnUsers() && !isRestricted {
		return
	}
	for _, c := range a.containers {
		a.allow(c.setting("procMount"), "an unmasked procMount", c, "", "Default")
	}
}

func (a *audit) volumes(isRestricted bool) {
	safe := []string{
		"name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected", "secret",
	}
	for _, volume := range a.pod.get("volumes").items() {
		for key := range node.Entries(volume.value) {
			source := volume.get(key.Value)
			if node.IsMap(source.value) && (key.Value == "hostPath" || isRestricted && !slices.Contains(safe, key.Value)) {
				a.forbid(source, fmt.Sprintf("the %s volume %s", key.Value, volume.get("name").text()), a.pod)
			}
		}
	}
}

// users checks the restricted level's rules against running as root.
func (a *audit) users() {
	if a.hasOwnUsers() {
		return
	}
	for _, h := range a.holders() {
		if user := h.setting("runAsUser"); user.is("0") && a.release >= 23 {
			a.forbid(user, "runAsUser: 0", h)
		}
		if nonRoot := h.setting("runAsNonRoot"); nonRoot.is("false") {
			a.forbid(nonRoot, "runAsNonRoot: false", h)
		}
	}
	a.demandOfPodOrEach("runAsNonRoot: true", "runAsNonRoot")
}

// demands checks the other settings that the restricted level requires.
func (a *audit) demands() {
	if a.isExemptOnWindows() {
		return
	}
	if a.release >= 19 {
		a.demandOfPodOrEach("seccompProfile: {type: RuntimeDefault}", "seccompProfile")
	}
	dropsAll := func(capability field) bool { return capability.text() == "ALL" || capability.isPending() }
	for _, c := range a.containers {
		escalation := c.setting("allowPrivilegeEscalation")
		if a.release >= 8 && (!escalation.isSet() || escalation.is("true")) {
			a.demand(escalation, "allowPrivilegeEscalation: false", c)
		}
		dropped := c.setting("capabilities", "drop")
		if a.release >= 22 && !dropped.isPending() && !slices.ContainsFunc(dropped.items(), dropsAll) {
			a.demand(dropped, "capabilities: {drop: [ALL]}", c)
		}
	}
}

// demandOfPodOrEach requires a setting of the pod, or else of every container.
func (a *audit) demandOfPodOrEach(setting, key string) {
	lacksIt := func(h holder) bool { return !h.setting(key).isSet() }
	if lacksIt(a.pod) && slices.ContainsFunc(a.containers, lacksIt) {
		a.demand(a.pod.setting(key), setting, a.pod)
	}
}
