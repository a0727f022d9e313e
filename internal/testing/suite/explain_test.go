package suite

import (
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/review/explain"
	"github.com/kply/kply/internal/testing/peer"
	"github.com/kply/kply/internal/testing/randomtree"
	"github.com/kply/kply/internal/yaml/yamlpath"
	"github.com/kply/kply/loader"
	"github.com/kply/kply/resource"
)

func TestExplainEveryLeafOfTheExamples(t *testing.T) { explainAllUnder(t, top+"/examples/shop") }

func TestExplainEveryLeafOfTheCorpus(t *testing.T) { explainAllUnder(t, peer.RequireCorpus(t)) }

func TestExplainEveryLeafOfRandomTrees(t *testing.T) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { newLeafChecker(t, randomtree.New(seed)).build(randomtree.Root) })
	}
}

func explainAllUnder(t *testing.T, root string) {
	t.Chdir(root)
	dirs, err := discover.Kustomizations(".")
	if err != nil {
		t.Fatal(err)
	}
	c := newLeafChecker(t, os.DirFS("."))
	for _, dir := range dirs {
		c.build(dir)
	}
	if t.Logf("%d leaves in %d kustomizations", c.leaves, len(dirs)); c.leaves == 0 {
		t.Error("nothing was explained")
	}
}

// leafChecker wants every step of every leaf to name a line that exists, and the
// last one to leave the value that was printed.
type leafChecker struct {
	*testing.T
	files   fs.FS
	builder *build.Builder
	lines   map[string]int
	done    map[resource.Revision]bool
	leaves  int
}

func newLeafChecker(t *testing.T, files fs.FS) *leafChecker {
	tracing := build.New(build.Options{Trace: true, Loader: loader.Options{Files: snapshot.OfFS(files), Unrestricted: true}})
	return &leafChecker{t, files, tracing, map[string]int{}, map[resource.Revision]bool{}, 0}
}

func (c *leafChecker) build(dir string) {
	result, err := c.builder.Print(c.Context(), dir)
	if err != nil {
		return // Some trees are meant to fail.
	}
	objects := result.Objects.Resources()
	for i, r := range objects {
		revisions := r.Revisions()
		// An object that comes unchanged from a shared base has been checked there.
		if last := revisions[len(revisions)-1]; c.done[last] {
			continue
		}
		c.done[revisions[len(revisions)-1]] = true
		printed, err := sigsyaml.YAMLToJSON(result.Documents[i].AppendTo(nil))
		if err != nil {
			c.Fatal(err)
		}
		data, _ := apiobject.ParseJSON(printed)
		history := explain.NewHistory(r, c.builder.Files(), false, func(data apiobject.Map) any { return data }).Among(objects)
		c.walk(dir+" "+r.Id().String(), history, nil, data)
	}
}

func (c *leafChecker) walk(object string, history *explain.History, path []string, value any) {
	fields, items := apiobject.MapAt(value), apiobject.ListAt(value)
	for key, child := range fields {
		c.walk(object, history, append(path, key), child)
	}
	for i, child := range items {
		c.walk(object, history, append(path, strconv.Itoa(i)), child)
	}
	if len(fields)+len(items) > 0 {
		return
	}
	c.leaves++
	steps, err := history.Field(yamlpath.Of(path...), nil)
	if err != nil || len(steps) == 0 {
		c.Fatalf("%s %q has no history: %v", object, path, err)
	}
	if last := steps[len(steps)-1]; last.Removed || !reflect.DeepEqual(last.Value, value) {
		c.Fatalf("%s %q is %#v, but its last step is %+v", object, path, value, last)
	}
	for _, step := range steps {
		if step.Action == "" || step.Line < 1 || step.Line > c.linesOf(step.File) {
			c.Fatalf("%s %q has a step at no line: %+v", object, path, step)
		}
	}
}

func (c *leafChecker) linesOf(file string) int {
	if _, ok := c.lines[file]; !ok {
		text, err := fs.ReadFile(c.files, strings.ReplaceAll(file, `\`, "/"))
		if err != nil {
			c.Fatal(err)
		}
		c.lines[file] = strings.Count(strings.TrimSuffix(string(text), "\n"), "\n") + 1
	}
	return c.lines[file]
}
