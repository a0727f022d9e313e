package transformers

import (
	"maps"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

// Each passes every object through edit, which returns it as it is, another in
// its place, or nil to remove it. The other one may be made afresh: it still gets
// a generator's hash, and references follow if its name is new. The action names
// the step in errors and explanations.
func Each(action string, edit func(*resource.Resource) (*resource.Resource, error)) Transformer {
	return renaming(func(m *resmap.ResMap) error {
		step := resource.Step{Action: action, At: m.Program}
		for slot, r := range m.All() {
			edited, err := edit(r)
			if err == nil && edited != nil && edited != r {
				edited, err = successor(m, r, edited)
			}
			if err != nil {
				// The error may have positions of its own, in files that the build does not know.
				return diag.Errorf(source.Of(r.Node()), "applying %s to %s: %w", action, r.Id(), err)
			}
			m.Set(slot, step, edited)
		}
		return m.Err()
	})
}

// successor returns the content of edited with the history of r.
func successor(m *resmap.ResMap, r, edited *resource.Resource) (*resource.Resource, error) {
	checked, err := resource.New(edited.Node())
	if err != nil {
		return nil, err
	}
	if checked.Id() != r.Id() {
		r = remembered(m, r)
	}
	return r.WithNode(checked.Node()), nil
}

// renaming makes references follow the renames of a program's transformer. A
// build does that itself, at its end.
func renaming(rename Transformer) Transformer {
	return func(m *resmap.ResMap) error {
		if m.Program.Known() {
			return rename(m)
		}
		before := maps.Collect(m.All())
		if err := rename(m); err != nil {
			return err
		}
		return followRenames(m, before)
	}
}

// followRenames fixes references as if each object had had no id but that in
// before. They have followed the earlier ones already, and must not do so twice.
func followRenames(m *resmap.ResMap, before map[int]*resource.Resource) error {
	latest := m.Fork(m.Report)
	renamed := false
	var slots []int
	for slot, r := range m.All() {
		old := before[slot]
		latest.Set(len(slots), resource.Step{}, remembered(m, old.Forgotten()).WithNode(r.Node()))
		slots = append(slots, slot)
		renamed = renamed || r.Id() != old.Id()
	}
	if !renamed {
		return nil
	}
	if err := References(fieldspec.Defaults().NameReference)(latest); err != nil {
		return err
	}
	for i, r := range latest.All() {
		m.Set(slots[i], resource.Step{Action: resource.ActionReference}, m.At(slots[i]).WithNode(r.Node()))
	}
	return nil
}
