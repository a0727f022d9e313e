package inspect

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Inspector says what is known of a place. Its methods take and return places
// in the text as it is typed, with files by the names that messages have.
type Inspector struct {
	// files has other texts than the editor for those that moves has, by name.
	files *snapshot.Snapshot
	moves map[string]lineMoves

	evaluation *workspace.Evaluation
	views      []*check.View
}

// Lines returns those of a file, which has none if it cannot be read. After the last line break comes an empty one.
func Lines(files *snapshot.Snapshot, name string) []string {
	data, err := files.ReadFile(name)
	if err != nil {
		return nil
	}
	text, err := yamlread.Decode(new(source.Set), name, data)
	if err != nil {
		return nil
	}
	return strings.Split(text.Text, "\n")
}

// lineAt returns "" for a line that is not there.
func lineAt(lines []string, number int) string {
	if number < 1 || number > len(lines) {
		return ""
	}
	return lines[number-1]
}

// user is a Target that is made from some file, and the View that it is in.
type user struct {
	*workspace.Target
	view *check.View
}

// all returns every Target.
func (in *Inspector) all() (users []user) {
	for _, view := range in.views {
		for _, target := range view.Targets {
			users = append(users, user{target, view})
		}
		if view.Cluster != nil {
			for _, target := range view.Cluster.Unseen {
				users = append(users, user{target, view})
			}
		}
	}
	return users
}

// usersOf returns the Targets that read a file, and the units whose definition, values or variables are written in it.
func (in *Inspector) usersOf(file string) []user {
	isRead := in.readerOf(file)
	inFile := in.newFinder(file, func(int) bool { return true })
	return slices.DeleteFunc(in.all(), func(u user) bool { return !isRead(u.Target) && !inFile.feeds(u.Target) })
}

// readerOf returns a test for the Targets that depend on a file.
func (in *Inspector) readerOf(file string) func(*workspace.Target) bool {
	changes := reads.NewChanges([]string{in.files.Abs(file)}, in.files)
	return func(t *workspace.Target) bool { return t.Inputs != nil && changes.Reach(t.Inputs) }
}

// everyObject returns those of a Target, and those that its builds have removed.
func everyObject(t *workspace.Target) []*resource.Resource {
	if t.Objects == nil {
		return nil
	}
	return slices.Concat(t.Resources(), t.Objects.Removed())
}

// finder searches trees for the scalars that were written on some lines of a file. It looks once at what the trees share.
type finder struct {
	texts  *source.Set
	file   string
	isLine func(line int) bool
	found  map[*yaml.Node][]*yaml.Node
}

func (in *Inspector) newFinder(file string, isLine func(line int) bool) *finder {
	f := &finder{file: file, isLine: isLine, found: map[*yaml.Node][]*yaml.Node{}}
	if in.evaluation != nil {
		f.texts = in.evaluation.Texts()
	}
	return f
}

// in returns the keys and the values without parts that are written there.
func (f *finder) in(n *yaml.Node) []*yaml.Node {
	if n == nil {
		return nil
	}
	if len(n.Content) == 0 {
		at := f.texts.Locate(source.Of(n))
		if at.File == f.file && f.isLine(at.Line) || f.texts.ContentOf(source.Of(n)) == f.file {
			return []*yaml.Node{n}
		}
		return nil
	}
	found, isKnown := f.found[n]
	if !isKnown {
		for _, child := range n.Content {
			found = append(found, f.in(child)...)
		}
		f.found[n] = found
	}
	return found
}

// inRevisions is in for all the states of an object.
func (f *finder) inRevisions(object *resource.Resource) []*yaml.Node {
	found := slices.Clone(f.in(object.Node()))
	for _, revision := range object.Revisions() {
		found = append(found, f.in(revision.Node)...)
	}
	return found
}

// feeds reports whether a unit's definition, or an object that it has looked up, is written there in some part.
func (f *finder) feeds(t *workspace.Target) bool {
	if t.Unit == nil {
		return false
	}
	inputs := append(t.Unit.Consulted(), t.Unit.Definition)
	return slices.ContainsFunc(inputs, func(object *resource.Resource) bool { return len(f.inRevisions(object)) > 0 })
}
