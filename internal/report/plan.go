package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"github.com/kply/kply/internal/kube/loss"
	"github.com/kply/kply/internal/kube/plan"
	"github.com/kply/kply/internal/yaml/objectid"
)

// Plan is what an apply would do.
type Plan struct {
	Objects  []plan.Step
	OnlyLive []objectid.Ref
	Losses   []Loss
}

// Loss is a live object that is in danger.
type Loss struct {
	Ref objectid.Ref
	loss.Loss
}

// Write takes Text and Color.
func (p Plan) Write(w io.Writer, format Format) error {
	if format != Text && format != Color {
		return unsupported("a plan", format)
	}
	return write(w, p.text(paletteOf(format)))
}

func (p Plan) text(colours palette) string {
	w := changeText{colours: colours}
	name := p.namer()
	for _, l := range p.Losses {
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
	counts := map[plan.Action]int{}
	for _, planned := range p.Objects {
		counts[planned.Action]++
		heading := name(planned.Ref, string(planned.Action))
		if planned.Action != plan.Unchanged {
			heading = colours.paint(heading, color.Bold)
		}
		w.WriteString(heading + "\n")
		for _, change := range planned.Changes {
			w.change("  ", change, "")
		}
	}
	for _, ref := range p.OnlyLive {
		w.WriteString(name(ref, "is live but not in the manifests") + "\n")
	}
	var totals []string
	for _, action := range []plan.Action{plan.Created, plan.Configured, plan.Unchanged} {
		if counts[action] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[action], action))
		}
	}
	if len(p.OnlyLive) > 0 {
		totals = append(totals, fmt.Sprintf("%d only live", len(p.OnlyLive)))
	}
	return w.String() + "\nPlan: " + strings.Join(totals, ", ") + "\n"
}

// namer words an object's line, with its namespace if the plan spans several.
func (p Plan) namer() func(ref objectid.Ref, verdict string) string {
	namespaces := map[string]bool{}
	for _, planned := range p.Objects {
		namespaces[planned.Ref.Namespace] = true
	}
	for _, ref := range p.OnlyLive {
		namespaces[ref.Namespace] = true
	}
	delete(namespaces, "")
	return func(ref objectid.Ref, verdict string) string {
		if len(namespaces) > 1 && ref.Namespace != "" {
			verdict += " (namespace " + ref.Namespace + ")"
		}
		return OneLine(ref.String() + " " + verdict)
	}
}
