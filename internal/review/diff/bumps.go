package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/fielddiff"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Bump is one change of a label in which charts give their version, with all the objects that it is in.
type Bump struct {
	// Change has the label's key for its path.
	fielddiff.Change
	Dirs []string
	// Objects counts those that have it, and Restarted those of them that have it in the template of their pods.
	Objects, Restarted int
}

// chartLabelOf returns the key of the label that a change is in, if a chart has printed that and gives its version there.
func chartLabelOf(p pair, change fielddiff.Change, path yamlpath.Path) string {
	last := len(path) - 1
	if change.Op != fielddiff.Changed || change.Masked || last < 2 || path[last-2].Key != "metadata" || path[last-1].Key != "labels" {
		return ""
	}
	isVersion := slices.Contains([]string{"helm.sh/chart", "chart", "app.kubernetes.io/version"}, path[last].Key)
	if !isVersion || !source.Of(path.Get(p.after.Outline())).IsPrinted() {
		return ""
	}
	return path[last].Key
}

type bumpKey struct{ label, before, after string }

func bumpOf(f Field) bumpKey { return bumpKey{f.chartLabel, fmt.Sprint(f.Before), fmt.Sprint(f.After)} }

// Bumps returns those that are in more than one object. Groups leaves their fields out.
func Bumps(builds []Build) (bumps []Bump) {
	all, order := bumpsIn(builds)
	for _, key := range order {
		bumps = append(bumps, *all[key])
	}
	return bumps
}

func bumpsIn(builds []Build) (all map[bumpKey]*Bump, order []bumpKey) {
	all = map[bumpKey]*Bump{}
	for _, build := range builds {
		for _, o := range build.Objects {
			counted := map[bumpKey]bool{}
			for _, f := range o.Fields {
				if f.chartLabel == "" {
					continue
				}
				key := bumpOf(f)
				if all[key] == nil {
					all[key] = &Bump{Change: f.Change}
					all[key].Path = f.chartLabel
					order = append(order, key)
				}
				all[key].add(build.Dir, f, !counted[key])
				counted[key] = true
			}
		}
	}
	maps.DeleteFunc(all, func(_ bumpKey, b *Bump) bool { return b.Objects < 2 })
	return all, slices.DeleteFunc(order, func(key bumpKey) bool { return all[key] == nil })
}

func (b *Bump) add(dir string, f Field, isOtherObject bool) {
	if len(b.Dirs) == 0 || b.Dirs[len(b.Dirs)-1] != dir {
		b.Dirs = append(b.Dirs, dir)
	}
	if isOtherObject {
		b.Objects++
	}
	if strings.HasPrefix(f.Path, "spec.template.") {
		b.Restarted++
	}
}
