package validate

import (
	"math"
	"slices"
)

// replicated checks what Deployments, ReplicaSets, StatefulSets and DaemonSets have in common.
func replicated(spec *field) {
	longRunning(spec)
	selects(spec.get("selector"), spec.get("template"))
}

func longRunning(spec *field) {
	spec.notNegative("replicas", "minReadySeconds")
	pod := spec.get("template", "spec")
	if policy := pod.get("restartPolicy"); policy.isNot("Always") {
		policy.expected("Always in a " + spec.kind.Kind)
	}
	pod.get("activeDeadlineSeconds").forbid("in a " + spec.kind.Kind)
}

func replicationController(spec *field) {
	spec.require("template")
	longRunning(spec)
	selectsByLabels(spec.get("selector"), spec.get("template", "metadata", "labels"))
}

// selects checks that a workload's selector matches the labels of its template.
func selects(selector, template *field) {
	if selector.value == nil || template.value == nil {
		return
	}
	podLabels := template.get("metadata", "labels")
	wanted := selector.get("matchLabels")
	expressions := selector.get("matchExpressions")
	if !wanted.isSet() && !expressions.isSet() && !selector.inDoubt() {
		selector.expected("matchLabels or matchExpressions")
	}
	selectsByLabels(wanted, podLabels)
	for _, expression := range expressions.items() {
		label := podLabels.get(expression.get("key").text())
		operator := expression.get("operator")
		found := label.value != nil
		if operator.is("In", "NotIn") {
			found = found &&
				slices.ContainsFunc(expression.get("values").items(), func(value *field) bool { return value.is(label.text()) })
		}
		if found != operator.is("In", "Exists") {
			mismatch(expression, label)
		}
	}
}

func selectsByLabels(wanted, podLabels *field) {
	for _, entry := range wanted.entries() {
		label := podLabels.get(entry.key)
		if !podLabels.has(entry.key) || label.text() != entry.text() {
			mismatch(entry, label)
		}
	}
}

func mismatch(wanted, label *field) {
	mayYetAppear := label.value == nil &&
		slices.ContainsFunc(label.parent.entries(), func(other *field) bool { return isPending(other.key) })
	if HoldsPending(wanted.value) || isPending(wanted.key) || label.isPending() || mayYetAppear {
		wanted.skip(pendingValue)
	} else if !wanted.inDoubt() && !label.inDoubt() {
		wanted.reportAt(wanted.object.At(wanted.path()), "%s does not match %s", wanted, label.parent).
			Also(wanted.object.At(label.path()), "the template's labels")
	}
}

func deployment(spec *field) {
	replicated(spec)
	spec.notNegative("revisionHistoryLimit", "progressDeadlineSeconds")
	ready := spec.get("minReadySeconds")
	deadline := spec.get("progressDeadlineSeconds")
	least, _ := ready.integer()
	if seconds, ok := deadline.integer(); ok && seconds <= least {
		deadline.expected("more than " + ready.String())
	}
	update := spec.get("strategy", "rollingUpdate")
	if spec.get("strategy", "type").is("Recreate") {
		update.forbid("with the type Recreate").Hint("a patch removes it with rollingUpdate: null")
		return
	}
	rollingUpdate(update, math.MaxInt64)
}

// rollingUpdate checks that an update can make progress, and reports whether it may both add pods and stop them.
func rollingUpdate(update *field, mostSurge int64) (both bool) {
	surge, hasSurge := update.get("maxSurge").amount(mostSurge)
	unavailable, hasUnavailable := update.get("maxUnavailable").amount(100)
	if hasSurge && hasUnavailable && surge == 0 && unavailable == 0 {
		update.get("maxUnavailable").fail("must not be 0 when maxSurge is 0")
	}
	return surge > 0 && unavailable > 0
}

func daemonSet(spec *field) {
	replicated(spec)
	spec.notNegative("revisionHistoryLimit")
	strategy := spec.get("updateStrategy")
	if update := strategy.get("rollingUpdate"); strategy.get("type").is("RollingUpdate") && rollingUpdate(update, 100) {
		update.get("maxSurge").fail("must be 0 unless maxUnavailable is 0")
	}
}

func statefulSet(spec *field) {
	replicated(spec)
	spec.get("serviceName").follows(dnsLabel)
	for _, metadata := range spec.get("volumeClaimTemplates").each("metadata") {
		metadata.require("name")
		metadata.get("name").follows(dnsLabel) // It names a volume too.
	}
	spec.get("ordinals").notNegative("start")
	update := spec.get("updateStrategy", "rollingUpdate")
	update.notNegative("partition")
	strategy := spec.get("updateStrategy", "type")
	if strategy.is("Recreate") {
		strategy.needsGate(recreatedStatefulSets)
	}
	if strategy.is("OnDelete", "Recreate") {
		update.forbid("with the type " + strategy.text())
	}
	for _, policy := range spec.get("persistentVolumeClaimRetentionPolicy").pick("whenDeleted", "whenScaled") {
		policy.oneOf("Retain", "Delete")
	}
}
