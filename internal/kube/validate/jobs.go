package validate

import (
	"fmt"
	"math"
	"strings"
	"time"
	_ "time/tzdata" // So that a zone is known whether or not this machine has it.

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation"
)

func job(f *field) {
	spec := f.get("spec")
	indexedHostnames(f.get("metadata", "name"), spec)
	if manual := spec.get("manualSelector"); manual.value == true {
		spec.require("selector")
		selects(spec.get("selector"), spec.get("template"))
		return
	} else if manual.inDoubt() {
		return
	}
	// The server labels the pods with the Job's name and uid, and selects them by that.
	name := f.get("metadata", "name")
	if len(name.text()) > 63 {
		name.expected("at most 63 characters")
	}
	for _, label := range spec.get("selector", "matchLabels").entries() {
		if key := strings.TrimPrefix(label.key, "batch.kubernetes.io/"); key != "job-name" && key != "controller-uid" {
			label.forbid("unless manualSelector is true")
		}
	}
	for _, label := range spec.get("template", "metadata", "labels").entries() {
		switch key := strings.TrimPrefix(label.key, "batch.kubernetes.io/"); {
		case key == "controller-uid":
			label.forbid("unless manualSelector is true").Hint("it is left from an exported Job: remove it, and the selector")
		case key == "job-name" && name.isSet() && name.isNot(label.text()):
			label.expected("the name of the Job")
		}
	}
}

// indexedHostnames checks the longest of those that the pods of an indexed Job get.
func indexedHostnames(name, spec *field) {
	completions, _ := spec.get("completions").integer()
	isIndexed := spec.get("completionMode").is("Indexed") && completions > 0
	if name.isSet() && isIndexed && dnsLabel(fmt.Sprint(name.text(), "-", completions-1)) != "" {
		name.expected("a name without dots, that has at most 63 characters with a dash and the last index")
	}
}

func jobSpec(spec *field) {
	spec.notNegative("parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished",
		"backoffLimitPerIndex", "maxFailedIndexes")
	policy := spec.get("template", "spec", "restartPolicy")
	switch {
	case policy.parent.value == nil:
	case !policy.isSet():
		policy.missing().Hint("a Job needs OnFailure or Never")
	case policy.isNot("OnFailure", "Never"):
		policy.expected("OnFailure or Never in a Job")
	case spec.get("podFailurePolicy").isSet() && policy.isNot("Never"):
		policy.expected("Never with a podFailurePolicy")
	}
	spec.get("managedBy").follows(func(text string) string {
		return unless(validation.IsDomainPrefixedPath(nil, text), "a DNS name, a slash and a path")
	})
	indexes(spec)
	failurePolicy(spec)
}

func indexes(spec *field) {
	mode := spec.get("completionMode")
	if mode.isNot("Indexed") {
		for _, f := range spec.pick("backoffLimitPerIndex", "maxFailedIndexes", "successPolicy") {
			f.forbid("unless completionMode is Indexed")
		}
		return
	}
	// A Job, but not a template for one, gets completions by default if it has no parallelism.
	if mode.is("Indexed") && (spec.get("parallelism").isSet() || spec.kind.Kind == "CronJob") {
		spec.require("completions")
	}
	if most := spec.get("maxFailedIndexes"); most.isSet() {
		spec.require("backoffLimitPerIndex")
		most.notAbove(spec.get("completions"))
	}
	if success := spec.get("successPolicy"); success.isSet() {
		success.require("rules")
	}
}

func failurePolicy(spec *field) {
	policy := spec.get("podFailurePolicy")
	if replacement := spec.get("podReplacementPolicy"); policy.isSet() && replacement.is("TerminatingOrFailed") {
		replacement.expected("Failed with a podFailurePolicy")
	}
	for _, rule := range policy.get("rules").items() {
		rule.exactlyOne("onExitCodes", "onPodConditions")
		if rule.get("action").is("FailIndex") {
			spec.require("backoffLimitPerIndex")
		}
		if codes := rule.get("onExitCodes"); codes.isSet() {
			exitCodes(codes, spec.get("template", "spec"))
		}
	}
}

func exitCodes(f, pod *field) {
	f.require("values")
	if name := f.get("containerName"); name.isSet() {
		name.namesContainer(name.text(), pod)
	}
	last := int64(math.MinInt64)
	for _, value := range f.get("values").items() {
		switch code, ok := value.integer(); {
		case !ok:
		case code == 0 && f.get("operator").is("In"):
			value.fail("0 is not allowed with the operator In")
		case code <= last:
			value.expected("more than the code before it")
		default:
			last = code
		}
	}
}

func cronJob(spec *field) {
	spec.require("schedule")
	spec.get("schedule").follows(schedule)
	spec.get("timeZone").follows(timeZone)
	spec.notNegative("startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit")
	template := spec.get("jobTemplate", "spec")
	template.get("selector").forbid("in a CronJob")
	if manual := template.get("manualSelector"); manual.value == true {
		manual.forbid("in a CronJob")
	}
}

func schedule(text string) string {
	if strings.Contains(text, "TZ") {
		return "a schedule without TZ, which belongs in timeZone"
	}
	if _, err := cron.ParseStandard(text); err != nil {
		return "minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-6), or a name such as @daily"
	}
	return ""
}

func timeZone(text string) string {
	if _, err := time.LoadLocation(text); err != nil || text == "" || strings.EqualFold(text, "Local") {
		return "a time zone such as Europe/Paris"
	}
	return ""
}
