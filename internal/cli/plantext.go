package cli

import (
	"fmt"
	"strings"

	"github.com/fatih/color"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/kube/loss"
)

// planText writes a plan for people.
func planText(result *kply.PlanResult, colours palette) string {
	w := changeText{colours: colours}
	name := planNamer(result)
	for _, l := range result.Losses {
		switch {
		case l.Destroys == loss.Immutable:
			w.WriteString(name(l.Ref, "must be deleted to change "+strings.Join(l.ImmutableFields, ", ")) + "\n")
		case l.Destroys == loss.ScaledDown:
			w.WriteString(name(l.Ref, "is scaled down") + "\n")
		case l.DataAtStake != "":
			w.WriteString(name(l.Ref, "would be deleted by pruning") + "\n")
		}
		w.dataAtStake("  ", l.Loss)
	}
	if w.Len() > 0 {
		w.WriteString("\n")
	}
	counts := map[kply.PlanAction]int{}
	for _, planned := range result.Objects {
		counts[planned.Action]++
		heading := name(planned.Ref, string(planned.Action))
		if planned.Action != kply.PlanUnchanged {
			heading = colours.paint(heading, color.Bold)
		}
		w.WriteString(heading + "\n")
		for _, change := range planned.Changes {
			w.change("  ", change, "")
		}
	}
	for _, ref := range result.OnlyLive {
		w.WriteString(name(ref, "is live but not in the manifests") + "\n")
	}
	var totals []string
	for _, action := range []kply.PlanAction{kply.PlanCreated, kply.PlanConfigured, kply.PlanUnchanged} {
		if counts[action] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[action], action))
		}
	}
	if len(result.OnlyLive) > 0 {
		totals = append(totals, fmt.Sprintf("%d only live", len(result.OnlyLive)))
	}
	return w.String() + "\nPlan: " + strings.Join(totals, ", ") + "\n"
}

// planNamer words an object's line, with its namespace if the plan spans several.
func planNamer(result *kply.PlanResult) func(ref kply.ObjectRef, verdict string) string {
	namespaces := map[string]bool{}
	for _, planned := range result.Objects {
		namespaces[planned.Ref.Namespace] = true
	}
	for _, ref := range result.OnlyLive {
		namespaces[ref.Namespace] = true
	}
	delete(namespaces, "")
	return func(ref kply.ObjectRef, verdict string) string {
		if len(namespaces) > 1 && ref.Namespace != "" {
			verdict += " (namespace " + ref.Namespace + ")"
		}
		return onOneLine(ref.String() + " " + verdict)
	}
}
