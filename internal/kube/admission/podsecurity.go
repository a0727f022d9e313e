package admission

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
)

const (
	securityLabel = "pod-security.kubernetes.io/"

	privileged = "privileged"
	baseline   = "baseline"
	restricted = "restricted"
)

// checkSecurityLabels finds the labels for which the API server refuses a Namespace.
func (r *request) checkSecurityLabels() {
	labels := fieldOf(r.root).get("metadata", "labels")
	for _, mode := range []string{"enforce", "audit", "warn"} {
		key := securityLabel + mode
		levels := []string{privileged, baseline, restricted}
		if level := labels.get(key); level.isSet() && !level.isPending() && !slices.Contains(levels, level.text()) {
			r.say(finding{diag.PodSecurity, level, "expected one of " + strings.Join(levels, ", ") + " for the label " + key, key}).
				Hint(diag.DidYouMean(level.text(), levels))
		}
		key += "-version"
		version := labels.get(key)
		_, isPinned := pinnedRelease(version.text())
		if version.isSet() && !version.isPending() && !isPinned && version.text() != "latest" {
			r.say(finding{diag.PodSecurity, version, "expected a version for the label " + key, key}).
				Hint("write latest, or one such as v1.34")
		}
	}
}

func pinnedRelease(label string) (release apischema.Release, isPinned bool) {
	digits, hasPrefix := strings.CutPrefix(label, "v1.")
	minor, err := strconv.ParseUint(digits, 10, 31)
	return apischema.Release(minor), hasPrefix && err == nil && strconv.FormatUint(minor, 10) == digits
}

// checkPodSecurity holds a pod to the level that its namespace enforces.
// The API server takes a workload all the same, and then none of its pods.
func (r *request) checkPodSecurity(template field) {
	own := r.namespaces[r.namespace]
	level, _ := own.label(securityLabel + "enforce")
	version, isVersionKnown := own.label(securityLabel + "enforce-version")
	if level.text() != baseline && level.text() != restricted || !isVersionKnown {
		return
	}
	// A server knows no standard that is newer than itself.
	oldest, newest := r.validator.Releases()
	if pinned, isPinned := pinnedRelease(version.text()); isPinned {
		oldest, newest = min(oldest, pinned), min(newest, pinned)
	}
	isRestricted := level.text() == restricted
	refusedByNewest := map[violation]bool{}
	for _, v := range violationsOf(template, isRestricted, newest) {
		refusedByNewest[v] = true
	}
	for _, v := range violationsOf(template, isRestricted, oldest) {
		if !refusedByNewest[v] {
			continue
		}
		code := diag.PodSecurity
		if v.isOmission && r.others.mayMutate("", "pods") {
			code = diag.MayBeRefused
		}
		r.say(finding{code, v.at, fmt.Sprintf("the Pod Security level %s %s", level.text(), v.text), v.text}).
			Also(level.place(), "the namespace enforces it here").Hint(v.hint)
	}
}
