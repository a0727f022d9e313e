package review

import (
	"cmp"
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/review/explain"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/resource"
)

// Question asks where the values of an object came from.
type Question struct {
	// Object is KIND/NAME, and Field may be empty.
	Object, Field string
	// Namespace picks among objects of one kind and name, and Unit among the units of a cluster.
	Namespace, Unit string
	ShowSecrets     bool
}

// Explanation says where the values of an object came from.
type Explanation struct {
	// Object is the id that it has at the end.
	Object objectid.Ref `json:"object"`
	// Unit is the unit that renders it, if it is explained in a cluster.
	Unit string `json:"unit,omitempty"`
	// Steps is the history of the field, oldest first. With no field it is empty,
	// or holds the step that removed the object.
	Steps []explain.Step `json:"steps,omitempty"`
	// Lines is the object as it is printed, if no field was asked about.
	Lines    []explain.Line    `json:"lines,omitempty"`
	Warnings []diag.Diagnostic `json:"-"`
}

// ExplainFolder tells the history of an object of a folder.
func ExplainFolder(ctx context.Context, e *workspace.Evaluation, dir string, question Question) (*Explanation, error) {
	if e.IsChart(dir) {
		name := e.FolderName(dir)
		problem := diag.Errorf(source.Pos{}, "%s is a chart, and no kustomization", name).Hint("give it with --entry " + name)
		return nil, diag.Failure(diag.Of(problem), nil)
	}
	folder := e.Folder(ctx, dir)
	if _, err := folder.Conclude(e.Policy()); err != nil {
		return nil, err
	}
	explanation, _, err := explainAmong(ctx, e, []*workspace.Target{folder}, question)
	return explanation, err
}

// ExplainCluster tells the history of an object that a unit renders, or else that an entry holds.
func ExplainCluster(ctx context.Context, e *workspace.Evaluation, cluster *workspace.Rendered, question Question) (*Explanation, error) {
	if _, err := cluster.Whole().Conclude(diag.Policy{}); err != nil {
		return nil, err
	}
	targets, err := cluster.Pick(question.Unit)
	if err != nil {
		return nil, err
	}
	if question.Unit == "" {
		targets = append(slices.Clip(targets), cluster.Entry(ctx))
	}
	explanation, isFound, err := explainAmong(ctx, e, targets, question)
	if isFound {
		return explanation, err
	}

	// The object may well be one of those that are not shown.
	said := slices.DeleteFunc(e.Sort(cluster.Whole().Diagnostics()).New, func(d diag.Diagnostic) bool { return d.Code != diag.NotRendered })
	said = append(said, diag.Of(err)...)
	for _, unit := range targets {
		for _, d := range unit.WhyNotRendered() {
			if unit.State == workspace.StateLacking {
				d.Severity = diag.SeverityWarning
			}
			said = append(said, d)
		}
	}
	return nil, diag.Failure(said, nil)
}

func explainAmong(
	ctx context.Context, e *workspace.Evaluation, targets []*workspace.Target, question Question,
) (_ *Explanation, isFound bool, err error) {
	search := explained{files: e.Texts(), corrected: e.Corrected() && targets[0].Kind == workspace.Folder}
	owners := map[*resource.Resource]*workspace.Target{}
	for _, target := range targets {
		if target.Objects == nil {
			continue
		}
		search.built = append(search.built, target.Resources()...)
		search.removed = append(search.removed, target.Objects.Removed()...)
		for _, object := range slices.Concat(target.Resources(), target.Objects.Removed()) {
			owners[object] = target
		}
	}
	if targets[0].Kind != workspace.Folder {
		search.ownerOf = func(object *resource.Resource) string { return owners[object].Name }
	}

	search.originsIn = func(object *resource.Resource) func(source.Pos) []source.Pos {
		tracer := owners[object].NewTracer()
		return func(at source.Pos) []source.Pos { return tracer.Origins(ctx, at) }
	}

	explanation, object, err := search.explain(question)
	if err != nil {
		return nil, object != nil, err
	}
	owner := owners[object]
	if owner.Kind == workspace.Unit {
		explanation.Unit = owner.Name
	}
	explanation.Warnings, err = owner.Conclude(e.Policy())
	if err != nil {
		return nil, true, err
	}
	return explanation, true, nil
}

// explained is the objects among which one is to be explained.
type explained struct {
	built, removed []*resource.Resource
	files          *source.Set
	corrected      bool
	// ownerOf, if set, names the unit of an object.
	ownerOf func(*resource.Resource) string
	// originsIn returns what finds the values behind the fields of an object that charts have printed.
	originsIn func(*resource.Resource) func(source.Pos) []source.Pos
}

// explain also returns the object, if it was found.
func (e explained) explain(question Question) (*Explanation, *resource.Resource, error) {
	field, err := yamlpath.Parse(question.Field)
	if err != nil {
		return nil, nil, e.failure(err)
	}
	catalog := explain.Catalog(new(apischema.Catalog), e.built, e.corrected)
	r, err := explain.Find(e.built, e.removed, catalog, question.Object, question.Namespace, e.ownerOf)
	if err != nil {
		return nil, nil, e.failure(err)
	}
	if err := payForHistory(r); err != nil {
		return nil, r, e.failure(err)
	}
	history := explain.NewHistory(r, e.files, e.corrected, question.shown(r)).Among(e.built).Through(e.originsIn(r))
	explanation := &Explanation{Object: r.Id().Ref()}
	if !question.ShowSecrets {
		explanation.Object = secret.ShownRef(explanation.Object, r.Node())
	}
	switch removal := history.Deletion(nil, nil); {
	case question.Field != "":
		explanation.Steps, err = history.Field(field, catalog.Kind(r.Id().Ref()).Schema)
	case removal != nil:
		explanation.Steps = []explain.Step{*removal}
	default:
		explanation.Lines, err = history.Blame()
	}
	if err != nil {
		return nil, r, e.failure(err)
	}
	return explanation, r, nil
}

// HistoryOf returns that of an object of a Target, with the values of Secrets hidden.
func HistoryOf(e *workspace.Evaluation, object *resource.Resource) (*explain.History, error) {
	if err := payForHistory(object); err != nil {
		return nil, err
	}
	return explain.NewHistory(object, e.Texts(), false, Question{}.shown(object)), nil
}

// payForHistory pays for the values of each revision of r, and for printing one.
func payForHistory(r *resource.Resource) error {
	const valueCopies, printedCopies = 1, 6
	rep := new(diag.Reporter).Spending(budget.New(budget.Limit / 2))
	at := source.Of(r.Node())
	err := growth.Pay(r.Node(), printedCopies, at, rep)
	for _, revision := range r.Revisions() {
		err = cmp.Or(err, growth.Pay(revision.Node, valueCopies, at, rep))
	}
	return err
}

// failure resolves an error, which may name any state of any object.
func (e explained) failure(err error) error {
	var rep diag.Reporter
	for _, r := range slices.Concat(e.built, e.removed) {
		for _, root := range statesOf(r) {
			secret.WithholdNames(root, &rep)
		}
	}
	_, err = rep.Conclude(e.files, diag.Policy{}, err)
	return err
}

// shown returns how to hide Secrets in the revisions of r, and what r took from them.
func (q Question) shown(r *resource.Resource) func(apiobject.Map) any {
	if q.ShowSecrets {
		return func(data apiobject.Map) any { return data }
	}
	mask := fielddiff.MaskOf(statesOf(r)...)
	return func(data apiobject.Map) any { return fielddiff.Shown(mask.Conceal(data)) }
}

func statesOf(r *resource.Resource) []*yaml.Node {
	var roots []*yaml.Node
	for _, revision := range r.Revisions() {
		roots = append(roots, revision.Node)
	}
	return roots
}
