package validate

import (
	"strings"
	"time"
	_ "time/tzdata" // So that a zone is known whether or not this machine has it.

	"github.com/robfig/cron/v3"
)

func job(f *field) {
	spec := f.get("spec")
	if manual := spec.get("manualSelector"); manual.value == true {
		spec.require("selector")
		selects(spec.get("selector"), spec.get("template"))
		return
	} else if manual.inDoubt() {
		return
	}
	// The server labels the pods with the Job's name and uid, and selects them by that.
	if name := f.get("metadata", "name"); len(name.text()) > 63 {
		name.expected("at most 63 characters")
	}
	for _, label := range spec.get("selector", "matchLabels").entries() {
		if key := strings.TrimPrefix(label.key, "batch.kubernetes.io/"); key != "job-name" && key != "controller-uid" {
			label.forbid("unless manualSelector is true")
		}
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
	mode := spec.get("completionMode")
	if mode.isNot("Indexed") {
		for _, f := range spec.pick("backoffLimitPerIndex", "maxFailedIndexes", "successPolicy") {
			f.forbid("unless completionMode is Indexed")
		}
	} else if mode.is("Indexed") && spec.get("parallelism").isSet() {
		spec.require("completions")
	}
	for _, rule := range spec.get("podFailurePolicy", "rules").items() {
		rule.exactlyOne("onExitCodes", "onPodConditions")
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
