package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/support/diag"
)

// maxComparisons ends aliases that multiply at each level of subcharts.
const maxComparisons = 100_000

// A member is a chart in its place in one release, which decides its name, its subcharts and what it imports from them.
type member struct {
	*Chart
	// name is the alias, if it has one.
	name         string
	parent       *member
	members      []*member
	dependencies []*Dependency
	// base holds the defaults that the release's values are merged over. It is only ever copied.
	base map[string]any
}

// An assembly decides the members of one release.
type assembly struct {
	merger
	// replaced holds other data for some values, to see what comes of that.
	replaced map[*values.Value]any
	// comparisons counts those of a dependency with a subchart.
	comparisons int
}

func (c *Chart) newAssembly(replaced map[*values.Value]any) *assembly {
	return &assembly{merger: merger{helm: c.helm}, replaced: replaced}
}

// path is where templates take the chart to be.
func (m *member) path() string {
	if m.parent == nil {
		return m.name
	}
	return m.parent.path() + "/charts/" + m.name
}

// chosen returns the chart with the subcharts that some values leave on.
func (a *assembly) chosen(c *Chart, given map[string]any) (*member, error) {
	for _, d := range c.metadata.Dependencies {
		if !c.holds(d) {
			return nil, diag.Errorf(c.metadataAt("dependencies"), "the dependency %s is not in the folder charts", d.Name)
		}
	}
	root := a.newMember(c, nil)
	return root, a.choose(root, given, "")
}

// assemble is chosen, and also makes the given values into those that the templates see.
func (c *Chart) assemble(given map[string]any, replaced map[*values.Value]any) (*member, error) {
	a := c.newAssembly(replaced)
	root, err := a.chosen(c, given)
	if err != nil {
		return nil, err
	}
	if err := a.importValues(root); err != nil {
		return nil, err
	}
	return root, a.addDefaults(root, given, false)
}

func (a *assembly) newMember(c *Chart, parent *member) *member {
	m := &member{Chart: c, name: c.metadata.Name, parent: parent, base: c.plainDefaults}
	m.dependencies = cloneEach(c.metadata.Dependencies)
	for _, d := range m.dependencies {
		d.Tags = slices.Clone(d.Tags)
	}
	if len(a.replaced) > 0 {
		m.base = c.defaults.Plain(a.replaced)
	}
	for _, subchart := range c.subcharts {
		m.members = append(m.members, a.newMember(subchart, m))
	}
	return m
}

// cloneEach keeps an empty list apart from none, as Helm does.
func cloneEach[T any](originals []*T) []*T {
	clones := slices.Clone(originals)
	for i, original := range clones {
		clones[i] = new(*original)
	}
	return clones
}

// named returns m as the chart that a dependency stands for. In Helm 3 all that are made of one
// chart go on sharing its subcharts and its list of them, and so see what the first has done to those.
func (a *assembly) named(m *member, d *Dependency) *member {
	named := *m
	if d.Alias != "" {
		named.name = d.Alias
	}
	if a.helm >= Helm4 {
		named.dependencies = cloneEach(m.dependencies)
		named.members = cloneEach(m.members)
		named.adoptMembers()
	}
	return &named
}

func (m *member) adoptMembers() {
	for _, each := range m.members {
		each.parent = m
	}
}

// choose gives m a member for each dependency that is on, beside the subcharts that none stands for,
// and goes on with those. Their values lie under prefix. A chart that lists no dependencies is left as it is, with all below it.
func (a *assembly) choose(m *member, outer map[string]any, prefix string) error {
	if m.dependencies == nil {
		return nil
	}
	a.comparisons += len(m.dependencies) * (1 + len(m.members))
	if a.comparisons > maxComparisons {
		return diag.Errorf(m.metadataAt("dependencies"), "the chart has too many dependencies")
	}
	isListed := make([]bool, len(m.members))
	var listed []*member
	for _, d := range m.dependencies {
		isFound := false
		for i, each := range m.members {
			if !d.Accepts(Metadata{Name: each.name, Version: each.metadata.Version}) {
				continue
			}
			if !isFound {
				listed = append(listed, a.named(each, d))
			}
			isFound = true
			isListed[i] = true
		}
		if d.Alias != "" {
			d.Name = d.Alias
		}
	}
	var unlisted []*member
	for i, each := range m.members {
		if !isListed[i] {
			unlisted = append(unlisted, each)
		}
	}
	m.members = slices.Concat(unlisted, listed)
	m.adoptMembers()

	merged := a.copyMap(outer, false)
	if err := a.addDefaults(m, merged, false); err != nil {
		return err
	}
	m.dropDisabled(merged, prefix)
	for _, each := range m.members {
		if err := a.choose(each, merged, prefix+each.name+"."); err != nil {
			return err
		}
	}
	return nil
}

func (m *member) dropDisabled(merged map[string]any, prefix string) {
	disabled := map[string]bool{}
	var enabled []*Dependency
	for _, d := range m.dependencies {
		d.Enabled = d.isOn(merged, prefix)
		if !d.Enabled {
			disabled[d.Name] = true
		}
	}
	for _, d := range m.dependencies {
		if !disabled[d.Name] {
			enabled = append(enabled, d)
		}
	}
	m.dependencies = enabled
	m.members = slices.DeleteFunc(m.members, func(each *member) bool { return disabled[each.name] })
}

// isOn goes by the first of the conditions that is a boolean. Failing that, any tag that is true wins over those that are false.
func (d *Dependency) isOn(merged map[string]any, prefix string) bool {
	for condition := range strings.SplitSeq(strings.TrimSpace(d.Condition), ",") {
		on, decides := asSwitch(valueAt(merged, prefix+condition))
		if decides && condition != "" {
			return on
		}
	}
	tags, _ := merged["tags"].(map[string]any)
	anyOff := false
	for _, tag := range d.Tags {
		on, decides := asSwitch(tags[tag])
		if on {
			return true
		}
		anyOff = anyOff || decides
	}
	return !anyOff
}

// asSwitch also takes a value that stands for itself, as when its way through the merges is followed.
func asSwitch(data any) (on, isBool bool) {
	if value, ok := data.(*values.Value); ok {
		data = value.Data
	}
	on, isBool = data.(bool)
	return on, isBool
}

// valueAt follows keys with dots between them. It returns nil if one is missing.
func valueAt(m map[string]any, dotted string) any {
	var value any = m
	for key := range strings.SplitSeq(dotted, ".") {
		inner, _ := value.(map[string]any)
		value = inner[key]
	}
	return value
}

// importValues gives each chart that has dependencies their defaults as its own, and under those what it imports from them.
// So an import never sees the values of the release.
func (a *assembly) importValues(m *member) error {
	for _, each := range m.members {
		if err := a.importValues(each); err != nil {
			return err
		}
	}
	if m.dependencies == nil {
		return nil
	}
	own := map[string]any{}
	if err := a.addDefaults(m, own, true); err != nil {
		return err
	}
	imported := map[string]any{}
	for _, d := range m.dependencies {
		var done []any
		for _, entry := range d.ImportValues {
			child, parent, ok := importOf(entry)
			if !ok {
				continue
			}
			done = append(done, map[string]string{"child": child, "parent": parent})
			// As in Helm, a later import to the same place writes into this one's source, unless that is empty.
			if table, ok := valueAt(own, d.Name+"."+child).(map[string]any); ok {
				if len(table) == 0 {
					table = map[string]any{}
				}
				a.fillIn(imported, nested(parent, table), true)
			}
		}
		d.ImportValues = done
	}
	if len(imported) > 0 {
		own = a.copyMap(own, false)
		a.fillIn(own, imported, true)
	}
	m.base = own
	return a.err(m)
}

// importOf reads an entry of import-values. One that has been carried out is of neither form, and counts no second time.
func importOf(entry any) (child, parent string, ok bool) {
	switch entry := entry.(type) {
	case string:
		return "exports." + entry, ".", true
	case map[string]any:
		return fmt.Sprint(entry["child"]), fmt.Sprint(entry["parent"]), true
	}
	return "", "", false
}

// nested returns table under keys with dots between them. A dot alone is the top.
func nested(dotted string, table map[string]any) map[string]any {
	if dotted == "." {
		return table
	}
	for _, key := range slices.Backward(strings.Split(dotted, ".")) {
		table = map[string]any{key: table}
	}
	return table
}
