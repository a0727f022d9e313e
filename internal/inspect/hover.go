package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/review"
	"github.com/kply/kply/internal/review/explain"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/yaml/secret"
	"github.com/kply/kply/resource"
)

// Hover is what becomes of a field or a variable.
type Hover struct {
	// Subjects holds the variable, or each field that gets what is written there. The one that it is written in comes first.
	Subjects []*Subject
	// NotRendered names the folders and units that use the file, and in which the answer is not known.
	NotRendered []string
}

// Subject is a variable, or one field of one object.
type Subject struct {
	// Name is the path of the field, or the variable. Object is empty for a variable.
	Name, Object string
	// Values holds each that it ends with, once.
	Values []*Value
}

// Value is one that a Subject has in some clusters or overlays.
type Value struct {
	// Text is YAML. It is empty if the field is removed, or the variable is not set.
	Text string
	// In names the clusters or the folders. If one cluster has several Values, it names the units.
	In []string
	// SetAt holds the lines that give it, apart from the one that was asked about.
	SetAt []source.Location

	users []user
}

// outcome is a Value of a Subject in one Target.
type outcome struct {
	name, object, text string
	setAt              source.Location
	// isCopy means that a step has brought the value here from the line that was asked about.
	isCopy bool
	user   user
}

// Hover returns nil if nothing is known of a place.
func (in *Inspector) Hover(ctx context.Context, at source.Location) (*Hover, error) {
	at, isSameLine := in.sound(at)
	if !isSameLine {
		return nil, nil
	}
	users := in.usersOf(at.File)
	outcomes := in.variableOutcomes(at, users)
	if outcomes == nil {
		var err error
		outcomes, err = in.fieldOutcomes(ctx, at, users)
		if err != nil {
			return nil, err
		}
	}

	hover := &Hover{Subjects: in.subjectsOf(outcomes, at)}
	for _, u := range users {
		if u.State == workspace.StateFailed || u.State == workspace.StateLacking && !u.Unit.IsUnseen() {
			hover.NotRendered = append(hover.NotRendered, u.Name)
		}
	}
	if hover.Subjects == nil && hover.NotRendered == nil {
		return nil, nil
	}
	return hover, nil
}

// fieldOutcomes follows the key or the value at a place through each object that has had it.
func (in *Inspector) fieldOutcomes(ctx context.Context, at source.Location, users []user) (outcomes []outcome, _ error) {
	onLine := in.newFinder(at.File, func(line int) bool { return line == at.Line })
	candidates := map[*resource.Resource][]*yaml.Node{}
	var columns []int
	for _, u := range users {
		for _, object := range everyObject(u.Target) {
			candidates[object] = onLine.inRevisions(object)
			for _, n := range candidates[object] {
				columns = append(columns, in.locate(source.Of(n)).Column)
			}
		}
	}
	column := nearestColumn(columns, at.Column)

	for _, u := range users {
		for _, object := range everyObject(u.Target) {
			i := slices.IndexFunc(candidates[object], func(n *yaml.Node) bool { return in.locate(source.Of(n)).Column == column })
			if i < 0 {
				continue
			}
			history, err := review.HistoryOf(in.evaluation, object)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			path, steps := history.Written(candidates[object][i])
			if len(steps) == 0 {
				continue
			}
			last := steps[len(steps)-1]
			outcomes = append(outcomes, outcome{
				name: path.String(), object: nameAsWritten(object), text: textOf(last), setAt: last.Location,
				isCopy: len(onLine.in(firstState(object))) == 0, user: u,
			})
		}
	}
	return outcomes, nil
}

func (in *Inspector) locate(at source.Pos) source.Location { return in.evaluation.Texts().Locate(at) }

// nearestColumn returns the last of some columns that is not past the cursor, or else the first.
func nearestColumn(columns []int, cursor int) int {
	if len(columns) == 0 {
		return 0
	}
	slices.Sort(columns)
	past, _ := slices.BinarySearch(columns, cursor+1)
	return columns[max(past-1, 0)]
}

func firstState(object *resource.Resource) *yaml.Node {
	if revisions := object.Revisions(); len(revisions) > 0 {
		return revisions[0].Node
	}
	return object.Node()
}

// nameAsWritten is the same in overlays that rename the object.
func nameAsWritten(object *resource.Resource) string {
	original, _ := object.OriginalId()
	ref := secret.ShownRef(original.Ref(), object.Node())
	return ref.Kind + " " + ref.Name
}

func textOf(step explain.Step) string {
	if step.Removed {
		return ""
	}
	return asYAML(step.Value)
}

func asYAML(value any) string {
	text, err := sigsyaml.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(string(text), "\n")
}

// subjectsOf puts equal values together.
func (in *Inspector) subjectsOf(outcomes []outcome, asked source.Location) (subjects []*Subject) {
	byName := map[[2]string]*Subject{}
	for _, wantsCopies := range []bool{false, true} {
		for _, o := range outcomes {
			if o.isCopy != wantsCopies {
				continue
			}
			key := [2]string{o.name, o.object}
			if byName[key] == nil {
				byName[key] = &Subject{Name: o.name, Object: o.object}
				subjects = append(subjects, byName[key])
			}
			value := byName[key].valueOf(o.text)
			value.users = append(value.users, o.user)
			isElsewhere := o.setAt.File != asked.File || o.setAt.Line != asked.Line
			setAt := in.asTyped(source.Location{File: o.setAt.File, Line: o.setAt.Line})
			if o.setAt.File != "" && isElsewhere && !slices.Contains(value.SetAt, setAt) {
				value.SetAt = append(value.SetAt, setAt)
			}
		}
	}
	for _, subject := range subjects {
		subject.nameUsers()
	}
	return subjects
}

func (s *Subject) valueOf(text string) *Value {
	i := slices.IndexFunc(s.Values, func(v *Value) bool { return v.Text == text })
	if i >= 0 {
		return s.Values[i]
	}
	s.Values = append(s.Values, &Value{Text: text})
	return s.Values[len(s.Values)-1]
}

// nameUsers fills in Value.In.
func (s *Subject) nameUsers() {
	valuesIn := map[*workspace.Rendered]map[*Value]bool{}
	for _, value := range s.Values {
		for _, u := range value.users {
			if valuesIn[u.view.Cluster] == nil {
				valuesIn[u.view.Cluster] = map[*Value]bool{}
			}
			valuesIn[u.view.Cluster][value] = true
		}
	}
	for _, value := range s.Values {
		for _, u := range value.users {
			name := u.Name
			if cluster := u.view.Cluster; cluster != nil && len(valuesIn[cluster]) == 1 {
				name = cluster.Name
			}
			value.In = append(value.In, name)
		}
		slices.Sort(value.In)
		value.In = slices.Compact(value.In)
	}
}
