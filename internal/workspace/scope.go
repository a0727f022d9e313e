package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/glob"
	"github.com/kply/kply/internal/workspace/project"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlpath"
)

// Scope is what an Evaluation covers: a Request, with what that leaves open
// taken from kply.yaml or found in the repository. Its folders are absolute.
type Scope struct {
	Dirs, Roots []string
	Clusters    []Cluster
	// Origin says where Clusters come from.
	Origin Origin
	// IsWhole means that nothing was named, so that the answer stands for all of the repository.
	IsWhole bool

	settings project.Project
	// excludes and waives test a path and a diagnostic.
	excludes func(path string) bool
	waives   func(diag.Diagnostic) bool
}

// Origin is how kply has come by some clusters.
type Origin int

// Clusters are named in the Request, listed in kply.yaml, or found in the repository.
const (
	Named Origin = iota
	Listed
	Found
)

// Excludes reports whether a path is one in which not to look.
func (s *Scope) Excludes(path string) bool { return s.excludes(path) }

// Searches reports whether an absolute path lies under a root, and is not excluded.
func (s *Scope) Searches(path string) bool { return isWithinAny(s.Roots, path) && !s.Excludes(path) }

// Hides reports whether kply.yaml leaves the changes of a field out of a diff.
func (s *Scope) Hides(object objectid.Ref, field yamlpath.Path) bool {
	return slices.ContainsFunc(s.settings.Hide, func(rule project.Hide) bool { return rule.Covers(object, field) })
}

// Outside returns what kply.yaml says that the clusters have beyond their manifests.
func (s *Scope) Outside() project.Outside { return s.settings.Outside }

// SettingsFile returns the absolute path of kply.yaml, or "" if there is none.
func (s *Scope) SettingsFile() string {
	if s.settings.Dir == "" {
		return ""
	}
	return s.settings.File()
}

func isWithinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return snapshot.Holds(dir, path) })
}

// newScope has all but the clusters that are still to be found.
func newScope(files *snapshot.Snapshot, request Request, settings project.Project) (*Scope, error) {
	s := &Scope{settings: settings, IsWhole: len(request.Dirs)+len(request.Roots)+len(request.Clusters) == 0}
	s.excludes = glob.NewSet(files.Home(), slices.Concat(request.Exclude, settings.Exclude)...).Covers
	waivers := slices.Clone(request.Waivers)
	for _, rule := range settings.Ignore {
		waivers = append(waivers, Waiver(rule))
	}
	s.waives = waives(files, waivers)

	s.Dirs = request.Dirs
	for _, root := range request.Roots {
		found := files.Resolve(root)
		if errors.Is(found.Err, snapshot.ErrOutside) {
			return nil, fmt.Errorf("cannot search %s: %w", root, found.Err)
		}
		s.Roots = append(s.Roots, files.Real(root))
	}
	if s.IsWhole && !request.NoFolders {
		s.Roots = defaultRoots(files, request, settings)
	}

	switch {
	case len(request.Clusters) > 0:
		for _, named := range request.Clusters {
			s.addCluster(withSettings(files, named, request.Supplies, settings))
		}
	case request.NoClusters || len(request.Dirs) > 0:
	case settings.ListsEntries:
		s.Origin = Listed
		for _, entry := range settings.Entries {
			listed := withSettings(files, Cluster{Entries: []string{entry.Name}}, request.Supplies, settings)
			if s.reaches(files, listed) {
				s.addCluster(listed)
			}
		}
	default:
		s.Origin = Found
	}
	if s.IsWhole && s.Origin == Listed && !request.NoFolders && len(s.Roots)+len(s.Clusters) == 0 {
		return nil, fmt.Errorf("%s has no roots and no entries", project.FileName)
	}
	return s, nil
}

func defaultRoots(files *snapshot.Snapshot, request Request, settings project.Project) []string {
	switch {
	case settings.Dir != "":
		return settings.Roots
	case request.Here:
		return []string{files.Home()}
	}
	return []string{cmp.Or(files.Top(files.Home()), files.Home())}
}

// reaches reports whether a cluster that was not named is one that the user is after.
func (s *Scope) reaches(files *snapshot.Snapshot, cluster Cluster) bool {
	if s.IsWhole && (s.settings.Dir != "" || s.Roots == nil) {
		return true
	}
	return slices.ContainsFunc(cluster.Entries, func(entry string) bool { return isWithinAny(s.Roots, files.Abs(entry)) })
}

// addCluster takes a cluster that is named twice once.
func (s *Scope) addCluster(cluster Cluster) {
	if !slices.ContainsFunc(s.Clusters, func(other Cluster) bool { return other.Name == cluster.Name }) {
		s.Clusters = append(s.Clusters, cluster)
	}
}

// withSettings puts beneath a cluster's own Supplies those for all clusters, and then what kply.yaml says of its entries.
func withSettings(files *snapshot.Snapshot, cluster Cluster, common Supplies, settings project.Project) Cluster {
	cluster.Name = cmp.Or(cluster.Name, filepath.Clean(cmp.Or(cluster.Entries...)))
	cluster.Supplies = cluster.over(common).over(Supplies{Plugins: settings.Plugins})
	named := cluster.Entries
	cluster.Entries = nil
	for _, name := range named {
		entry, isListed := findEntry(files, settings, name)
		if !isListed {
			cluster.Entries = append(cluster.Entries, name)
			continue
		}
		cluster.isListed = true
		cluster.featureGates = entry.FeatureGates
		for _, path := range entry.Paths {
			cluster.Entries = append(cluster.Entries, files.Name(path))
		}
		cluster.Supplies = cluster.over(Supplies{
			Sources: entry.Sources, Given: []Files{{Paths: entry.Given}}, Vars: entry.Vars,
			FluxVersion: entry.FluxVersion, ArgoCDVersion: entry.ArgoCDVersion, Values: entry.Values,
		})
		for _, url := range slices.Sorted(maps.Keys(entry.Missing)) {
			if cluster.Sources[url] == entry.Sources[url] {
				cluster.fault = cmp.Or(cluster.fault, entry.Missing[url])
			}
		}
	}
	return cluster
}

// findEntry goes by an entry's name, or else by its path.
func findEntry(files *snapshot.Snapshot, settings project.Project, name string) (project.Entry, bool) {
	i := slices.IndexFunc(settings.Entries, func(e project.Entry) bool { return e.Name == name })
	if i < 0 {
		i = slices.IndexFunc(settings.Entries, func(e project.Entry) bool {
			return len(e.Paths) == 1 && files.Real(e.Paths[0]) == files.Real(name)
		})
	}
	if i < 0 {
		return project.Entry{}, false
	}
	return settings.Entries[i], true
}

// over returns s, with what it leaves open taken from defaults.
func (s Supplies) over(defaults Supplies) Supplies {
	asWritten := func(name string) string { return name }
	return Supplies{
		Sources:       pairsOver(s.Sources, defaults.Sources, gitops.ComparableURL),
		Given:         slices.DeleteFunc(slices.Concat(s.Given, defaults.Given), Files.isEmpty),
		Vars:          pairsOver(s.Vars, defaults.Vars, asWritten),
		Plugins:       pairsOver(s.Plugins, defaults.Plugins, asWritten),
		FluxVersion:   cmp.Or(s.FluxVersion, defaults.FluxVersion),
		ArgoCDVersion: cmp.Or(s.ArgoCDVersion, defaults.ArgoCDVersion),
		Values:        slices.Concat(defaults.Values, s.Values),
	}
}

// pairsOver returns some pairs, and those of the defaults whose keys they lack once keys are canonical.
func pairsOver(pairs, defaults map[string]string, canonical func(string) string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, defaults)
	for key := range pairs {
		maps.DeleteFunc(all, func(other, _ string) bool { return canonical(other) == canonical(key) })
	}
	maps.Copy(all, pairs)
	return all
}
