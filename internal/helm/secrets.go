package helm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
)

// maxSecretProbes bounds the search for stand-ins that the templates take. What is not cleared by then is hidden.
const maxSecretProbes = 40

func isSwitch(v *values.Value) bool {
	_, isBool := v.Data.(bool)
	return isBool
}

// A concealer finds the nodes that depend on Secrets. A node stays public only
// if it is printed the same with stand-ins, or is written in its template.
type concealer struct {
	*Rendering
	hidden nodeSet
	left   *allowance
}

func (r *Rendering) dependentOn(ctx context.Context, secrets []*values.Value) (nodeSet, error) {
	if secrets == nil {
		return nil, nil
	}
	c := concealer{r, nodeSet{}, newAllowance(maxSecretProbes)}
	outputs := slices.DeleteFunc(slices.Clone(r.outputs), func(o *output) bool { return o.documents == nil })
	texts := slices.DeleteFunc(slices.Clone(secrets), isSwitch)
	switches := slices.DeleteFunc(slices.Clone(secrets), func(v *values.Value) bool { return !isSwitch(v) })
	if len(texts) > 0 {
		// Scrambling leaves the length and the punctuation, so masks are tried too.
		if err := c.clear(ctx, texts, outputs, scrambled, scrambledWithin, masked); err != nil {
			return nil, err
		}
		if err := c.clear(ctx, texts, outputs, masked, repunctuated); err != nil {
			return nil, err
		}
	}
	return c.hidden, c.hideSwitched(ctx, switches, outputs)
}

// clear hides what differs in some outputs with the first stand-in for a group of values. Where a template
// refuses that, it tries the halves of the group, and for a single value the other stand-ins. Failing those, it hides all.
func (c concealer) clear(ctx context.Context, group []*values.Value, outputs []*output, standIns ...standIn) error {
	if len(outputs) == 0 {
		return nil
	}
	if len(standIns) == 0 || c.left.isSpent() {
		for _, o := range outputs {
			all, _ := c.compare(o, &outcome{})
			c.hide(o, all)
		}
		return nil
	}
	probed, err := c.probe(ctx, change{replaced: replacing(group, standIns[0])})
	if err != nil {
		return err
	}
	c.left.spend(probed)
	var failed []*output
	for _, o := range outputs {
		found, ok := c.compare(o, probed)
		if !ok {
			failed = append(failed, o)
		}
		c.hide(o, found)
	}
	if len(group) == 1 {
		return c.clear(ctx, group, failed, standIns[1:]...)
	}
	half := len(group) / 2
	return errors.Join(c.clear(ctx, group[:half], failed, standIns...), c.clear(ctx, group[half:], failed, standIns...))
}

// hideSwitched hides what prints otherwise if the booleans are flipped. What they only switch on is the chart's own text.
func (c concealer) hideSwitched(ctx context.Context, switches []*values.Value, outputs []*output) error {
	if len(switches) == 0 {
		return nil
	}
	probed, err := c.probe(ctx, change{replaced: replacing(switches, scrambled)})
	if err != nil {
		return err
	}
	for _, o := range outputs {
		found, _ := c.compare(o, probed)
		for ours, theirs := range found {
			isBoolean := strings.EqualFold(ours.Value, "true") || strings.EqualFold(ours.Value, "false")
			if theirs == nil && !isBoolean {
				delete(found, ours)
			}
		}
		c.hide(o, found)
	}
	return nil
}

func (c concealer) hide(o *output, found differences) {
	if len(found) == 0 {
		return
	}
	lines := o.templateLines()
	written := o.file.Lines()
	var visit func(d *document, n *yaml.Node)
	visit = func(d *document, n *yaml.Node) {
		if theirs, differs := found[n]; differs {
			// A node that has no counterpart may only have been moved, or switched off.
			line := lines.number(d.above + n.Line - d.lineBase)
			isWritten := theirs == nil && line > 0 && hasWord(written[line-1], n.Value)
			c.hidden[n] = c.hidden[n] || !isWritten
		}
		for _, child := range n.Content {
			visit(d, child)
		}
	}
	for _, d := range o.documents {
		for _, root := range d.roots {
			visit(d, root)
		}
	}
}

// hasWord reports whether a line of a template has a text outside its actions, and not within a longer word.
func hasWord(line, text string) bool {
	before, _, _ := strings.Cut(line, "{{")
	around := func(r rune) bool { return strings.ContainsRune(` "'[]{},`, r) }
	for field := range strings.FieldsFuncSeq(before, around) {
		if field == text || field == text+":" {
			return true
		}
	}
	return strings.Contains(text, " ") && strings.Contains(before, text)
}

// withoutSecrets returns the error of a template that has failed. A message can quote a value
// in any disguise. So with Secrets it is what the template says with masks in their place, or nothing.
func (r *Rendering) withoutSecrets(ctx context.Context, failed *output, secrets []*values.Value) error {
	if secrets == nil || errors.Is(failed.err, budget.ErrExceeded) {
		return failed.err
	}
	probed, err := r.probe(ctx, change{replaced: replacing(secrets, masked), upTo: failed})
	if err != nil {
		return err
	}
	at := diag.PlaceOf(failed.err)
	if other := probed.byName[failed.name]; other != nil {
		if other.err == nil && failed.documents != nil {
			other.read(r.chart, budget.New(budget.Aside))
		}
		switch {
		case other.err == nil:
		case diag.PlaceOf(other.err) == at:
			return other.err
		case other.documents != nil: // A probe does not know the template's line for a fault in the YAML.
			return diag.Errorf(at, "%s", other.err)
		}
	}
	return diag.Errorf(at, "the template fails here with the values from Secrets, but not with masks in their place").
		Hint("its message could quote them, and is not shown")
}
