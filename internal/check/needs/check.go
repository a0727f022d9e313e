package needs

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/check/field"
	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// Options configures Check.
type Options struct {
	// Since is nil unless a change is checked.
	Since *Since
	// IsReported says whether another check has found fault with a place in the Target with an index.
	IsReported func(target int, at source.Location) bool
	// IsInstalledFirst says whether a script installs the unit with a name, or its CRDs, before the controller starts. It may be nil.
	IsInstalledFirst func(name string) bool
	// Written returns the names that the files of the repository give to objects of a kind, whether they are rendered or not.
	// It may be nil.
	Written func(kind string) []string
}

// checker is the state of one Check.
type checker struct {
	*Graph
	Options
	reports []*diag.Reporter
	unmet   *unmet
	// lost holds the namespaces that are misspelt or removed. What else is wrong in them follows from that.
	lost map[key]bool
	// said holds what is reported once for each unit, however many of its objects need it.
	said map[saidOnce]bool

	neighbours neighbours
	renamed    map[*unit]formerNames
	// changedGaps holds for each gap whether the change can have given it more to provide.
	changedGaps map[gap]bool
	// mentions counts for each value how many objects of a unit hold it.
	mentions map[*unit]map[string]int
	// isAccepted holds the custom kinds that there is no evidence against.
	isAccepted map[key]bool
	// uses is by cluster and kind, and is filled on first use.
	uses map[key]*uses
}

type saidOnce struct {
	unit *unit
	name key
}

// Check finds the mistakes. It returns the findings of each Target, or nil for one that has none.
func (g *Graph) Check(options Options) []*diag.Reporter {
	// The search for cycles needs nothing of the rest, so it can go on meanwhile.
	var search sync.WaitGroup
	defer search.Wait()
	if !g.isFolder {
		search.Go(func() {
			// A bug in it is raised again for checkOrder.
			defer func() { _ = recover() }()
			g.cycles()
		})
	}

	c := &checker{
		Graph: g, Options: options, reports: make([]*diag.Reporter, len(g.units)), unmet: g.findUnmet(),
		lost: map[key]bool{}, said: map[saidOnce]bool{}, renamed: map[*unit]formerNames{}, changedGaps: map[gap]bool{},
		mentions: map[*unit]map[string]int{}, isAccepted: map[key]bool{},
	}
	var namespaces, others []*Need
	for _, need := range c.unmet.needs {
		if need.Kind == namespaceKind {
			namespaces = append(namespaces, need)
		} else {
			others = append(others, need)
		}
	}
	unexplained := c.judgeAll(namespaces)
	others = slices.DeleteFunc(others, func(need *Need) bool {
		return c.isLost(need.Cluster, need.Of.Namespace) || c.isLost(need.Cluster, need.Namespace)
	})
	unexplained = append(unexplained, c.judgeAll(others)...)

	for _, need := range g.needs {
		if len(need.Providers) > 0 && !need.isUnknown {
			c.checkParts(need)
			c.checkPermission(need)
			c.checkLifetime(need)
		}
	}
	unexplained = slices.DeleteFunc(unexplained, func(need *Need) bool { return !c.isWorthNoting(need) })
	c.noteExternal(append(unexplained, c.checkOrder()...))
	return c.reports
}

func (c *checker) isLost(cluster, namespace string) bool {
	return c.lost[key{cluster: cluster, namespace: namespace}]
}

// judgeAll reports those of some unmet Needs that there is evidence against, and returns the others.
func (c *checker) judgeAll(needs []*Need) (unexplained []*Need) {
	unexplained = slices.DeleteFunc(needs, c.judge)
	habits := c.findHabits(unexplained, c.unmet)
	return slices.DeleteFunc(unexplained, func(need *Need) bool {
		found, isFound := c.exception(need, habits)
		if isFound {
			c.reportMissing(need, found)
		}
		return isFound
	})
}

// judge looks for evidence that is about one Need alone. It returns whether the Need is dealt with.
func (c *checker) judge(need *Need) bool {
	if c.isReported(need, need.At) || need.Kind == customKind && c.isReported(need, source.Of(node.Get(need.Of.root(), "apiVersion"))) {
		return true
	}
	if need.isSelector() {
		return c.judgeSelector(need)
	}
	// Most of a cluster's objects may need one CRD that comes from outside, and the verdict is the same for all.
	if need.Kind == customKind && c.isAccepted[keyOf(need.Address)] {
		return false
	}
	if need.timing != toBeAdmitted && c.judgeRenamed(need) {
		return true
	}
	found, isFound := c.evidenceOn(need)
	if isFound && (found.meant == nil || !c.isLost(need.Cluster, found.meant.Namespace)) {
		c.reportMissing(need, found)
	}
	if need.Kind == customKind {
		c.isAccepted[keyOf(need.Address)] = !isFound
	}
	if isFound && need.Kind == namespaceKind {
		c.lost[key{cluster: need.Cluster, namespace: need.Name}] = true
	}
	return isFound
}

func (c *checker) reportMissing(need *Need, found evidence) {
	if c.isFirstToSay(need) {
		found.explain(c.warn(diag.MissingObject, need, found.at.Or(need.At), need.Name, "%s needs %s", need.Of, need.shown()))
	}
}

// isFirstToSay is false if another object of the unit has been reported for the same Namespace or CRD.
func (c *checker) isFirstToSay(need *Need) bool {
	if need.timing != toBeAdmitted {
		return true
	}
	once := saidOnce{need.Of.unit, keyOf(need.Address)}
	isFirst := !c.said[once]
	c.said[once] = true
	return isFirst
}

func (c *checker) isReported(need *Need, at source.Pos) bool {
	return c.IsReported != nil && c.IsReported(need.Of.unit.index, c.texts.Locate(at))
}

func (c *checker) reportOf(u *unit) *diag.Reporter {
	if c.reports[u.index] == nil {
		c.reports[u.index] = u.NewReport()
	}
	return c.reports[u.index]
}

// warn reports a Need. what identifies the finding among those of its object, and stays the same whatever the evidence.
func (c *checker) warn(code diag.Code, need *Need, at source.Pos, what, format string, args ...any) *diag.Problem {
	subject := need.Of.subject()
	if need.Kind == namespaceKind || need.Kind == customKind {
		// Which of the unit's objects speaks for it does not matter.
		subject = diag.Subject{Kind: need.Kind, Name: need.Name}
	}
	value, isValue := need.chartValue(at, what)
	problem := c.reportOf(need.Of.unit).Warn(code, value.Or(at), format, args...).Keyed(need.Kind, what).About(subject)
	if isValue {
		problem.Also(at, "the chart uses it here")
	}
	return problem
}

// chartValue returns the place of a text among the values that n's unit gives its chart, unless that is where it stands already.
func (n *Need) chartValue(at source.Pos, text string) (_ source.Pos, isValue bool) {
	if n.Of.unit.Unit == nil || n.timing == toBeAdmitted {
		return source.Pos{}, false
	}
	var found []*yaml.Node
	for _, values := range chartValuesOf(n.Of.unit.Unit.Definition.Node()) {
		for f := range field.Under("", values) {
			if node.IsScalar(f.Value) && f.Value.Value == text && !secret.Is(f.Value) {
				found = append(found, f.Value)
			}
		}
	}
	if found == nil || slices.ContainsFunc(found, func(value *yaml.Node) bool { return source.Of(value) == at }) {
		return source.Pos{}, false
	}
	return source.Of(found[0]), true
}

func describe(a gitops.Address) string {
	return resource.ResId{Kind: a.Kind, Namespace: a.Namespace, Name: a.Name}.String()
}

func (n *Need) shown() string {
	switch n.Kind {
	case customKind, clusterName, clusterURL, container:
		return "the " + describe(gitops.Address{Kind: n.Kind, Name: n.Name})
	}
	return describe(n.Address)
}

func (p *Provision) shownName() string {
	if p.isHidden {
		return diag.Hidden
	}
	return p.Name
}

// isWorthNoting leaves out the names that some other note accounts for, and those that were taken on trust before the change.
func (c *checker) isWorthNoting(need *Need) bool {
	return c.isOpenQuestion(need, c.unmet) && (c.earlier() == nil || c.Since.unmet().users[keyOf(need.Address)] == nil)
}

// noteExternal says once which names are taken on trust.
func (c *checker) noteExternal(unexplained []*Need) {
	const maxShown = 5
	seen := map[key]bool{}
	unexplained = slices.DeleteFunc(unexplained, func(need *Need) bool {
		isSeen := seen[keyOf(need.Address)]
		seen[keyOf(need.Address)] = true
		return isSeen
	})
	if len(unexplained) == 0 {
		return
	}

	var names []string
	for _, need := range unexplained {
		names = append(names, need.shown())
	}
	text := names[0]
	if len(names) > 1 {
		text += fmt.Sprintf(" and %d more", len(names)-1)
	}
	first := unexplained[0]
	problem := c.reportOf(first.Of.unit).Warn(diag.ExternalObject, first.At, "%s", text).Keyed("external", strings.Join(names, "\n"))
	for i, need := range unexplained[1:min(len(unexplained), maxShown)] {
		problem.Also(need.At, "this needs "+names[i+1])
	}
}
