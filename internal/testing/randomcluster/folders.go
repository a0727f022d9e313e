package randomcluster

import (
	"maps"
	"slices"
	"strings"
)

const (
	// Tenants and environments are what the git generators of ApplicationSets find.
	tenantsDir      = "tenants"
	environmentsDir = "environments"
	ignoreFile      = ".sourceignore"
)

// folder is what a unit renders.
type folder struct {
	path    string
	objects []*object
	// The others are for a folder that hasKustomization.
	hasKustomization, usesBase bool
	annotation                 string
	// unusedImage makes a warning.
	unusedImage string
}

func (r *repository) addFolder(path string) *folder {
	f := &folder{path: path, hasKustomization: r.chance(50), usesBase: r.chance(40), annotation: r.maybe(30, "note")}
	r.folders = append(r.folders, f)
	for range 1 + r.IntN(3) {
		r.addObject(f)
	}
	return f
}

func (r *repository) addTenant() {
	r.folders = append(r.folders, &folder{path: r.unique(tenantsDir + "/tenant"), objects: []*object{r.newObject(configMap)}})
}

func (r *repository) addEnvironment() {
	name := r.unique("environment")
	r.loose[environmentsDir+"/"+name+".yaml"] = "name: " + name + "\nzone: " + r.unique("zone") + "\n"
}

// addIgnoreRule hides one file from Flux, by a rule beside it or at the top.
func (r *repository) addIgnoreRule() {
	f := pick(r, r.units).folder
	name := pick(r, slices.Sorted(maps.Keys(r.filesOf(f))))
	r.loose[pick(r, []string{ignoreFile, f.path + "/" + ignoreFile})] += name + "\n"
}

// filesOf returns, by name, the objects of a folder, the units that it defines, and its kustomization.
func (r *repository) filesOf(f *folder) map[string]string {
	files := map[string]string{}
	var listed []string
	for _, o := range f.objects {
		listed = append(listed, o.file)
		if !o.isLost {
			files[o.file] = o.prologue + o.text()
		}
	}
	for _, u := range r.units {
		if u.home == f {
			listed = append(listed, u.name+".yaml")
			files[u.name+".yaml"] = u.text()
		}
	}
	if f.usesBase {
		listed = append(listed, "../../"+r.base.path)
	}
	if f.hasKustomization {
		files["kustomization.yaml"] = "resources: [" + strings.Join(listed, ", ") + "]\n" +
			optional("commonAnnotations: {folder: %s}\n", f.annotation) +
			optional("images: [{name: %s, newTag: v1}]\n", f.unusedImage)
	}
	return files
}
