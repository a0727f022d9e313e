package randomcluster

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// edit alters the model. It may find nothing to alter.
type edit struct {
	name  string
	apply func(*repository)
}

// folderEdits keep every folder a kustomization, and leave the units alone.
func folderEdits() []edit {
	return []edit{
		{"change a value", onObject(func(r *repository, _ *folder, o *object) { o.value = r.unique("value") })},
		{"change a comment", onObject(func(_ *repository, _ *folder, o *object) { o.prologue = "# Only a comment.\n" })},
		{"change a file so that it is no YAML", onObject(func(_ *repository, _ *folder, o *object) { o.prologue = "[\n" })},
		{"change a kustomization", func(r *repository) { pick(r, r.folders).annotation = r.unique("note") }},
		{"change whether the base is used", (*repository).toggleBase},
		{"add an object", func(r *repository) { r.addObject(pick(r, r.folders)) }},
		{"add an invalid object", (*repository).addInvalidObject},
		{"add an image that matches nothing", (*repository).addUnusedImage},
		{"add a file that nothing reads", func(r *repository) { r.loose["README.md"] = "A fleet.\n" }},
		{"delete an object", onObject(func(_ *repository, f *folder, o *object) { f.objects = without(f.objects, o) })},
		{"delete a file alone", onObject(func(_ *repository, _ *folder, o *object) { o.isLost = true })},
		{"move an object to another file", onObject(func(r *repository, _ *folder, o *object) { o.file = r.unique("moved") + ".yaml" })},
		{"move an object to another folder", onObject((*repository).moveObject)},
	}
}

func clusterEdits() []edit {
	return []edit{
		{"change a unit's settings", onUnit((*repository).changeSettings)},
		{"change a patch for children", onUnit(func(r *repository, u *unit) { u.childPatch = r.unique("handed") })},
		{"change a unit's cluster", onUnit(func(_ *repository, u *unit) { u.isSentElsewhere = !u.isSentElsewhere })},
		{"change a unit's source", onUnit(func(_ *repository, u *unit) { u.lacksSource = !u.lacksSource })},
		{"change a variable", onSupplier(func(r *repository, o *object) { o.value = r.unique("value") })},
		{"change the scope of a CRD", (*repository).toggleScope},
		{"change an environment", onLoose(environmentsDir, func(r *repository, name string) {
			r.loose[name] = strings.Replace(r.loose[name], "zone: ", "zone: new", 1)
		})},
		{"add a unit", (*repository).addUnit},
		{"add a tenant", (*repository).addTenant},
		{"add an environment", (*repository).addEnvironment},
		{"add an ignore rule", (*repository).addIgnoreRule},
		// Only Flux heeds these, so they get a second chance.
		{"add two ignore rules", func(r *repository) {
			r.addIgnoreRule()
			r.addIgnoreRule()
		}},
		{"add or delete a kustomization", (*repository).toggleKustomization},
		{"delete a unit", onUnit(func(r *repository, u *unit) { r.units = without(r.units, u) })},
		{"delete a folder", func(r *repository) { r.folders = without(r.folders, pick(r, r.folders)) }},
		{"delete variables", onSupplier((*repository).deleteObject)},
		{"delete an environment", onLoose(environmentsDir, (*repository).deleteLoose)},
		{"delete ignore rules", onLoose(ignoreFile, (*repository).deleteLoose)},
		{"move a unit to another parent", onUnit(func(r *repository, u *unit) { u.home = r.pickHome(r.unitsBefore(u)) })},
		{"move a unit to another name", onUnit(func(r *repository, u *unit) { u.name = r.unique("unit") })},
		{"move a folder", (*repository).moveFolder},
	}
}

func onObject(alter func(*repository, *folder, *object)) func(*repository) {
	return func(r *repository) {
		f := pick(r, r.folders)
		if o := pick(r, f.objects); o != nil {
			alter(r, f, o)
		}
	}
}

func onSupplier(alter func(*repository, *object)) func(*repository) {
	return func(r *repository) {
		if o := pick(r, r.suppliers); o != nil {
			alter(r, o)
		}
	}
}

func onUnit(alter func(*repository, *unit)) func(*repository) {
	return func(r *repository) { alter(r, pick(r, r.units)) }
}

// onLoose picks among the files whose paths hold some text.
func onLoose(holding string, alter func(*repository, string)) func(*repository) {
	return func(r *repository) {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.loose)), func(name string) bool { return !strings.Contains(name, holding) })
		if name := pick(r, names); name != "" {
			alter(r, name)
		}
	}
}

func (r *repository) unitsBefore(u *unit) []*unit { return r.units[:slices.Index(r.units, u)] }

// changeSettings gives a unit all new settings, but no new supplier of variables.
func (r *repository) changeSettings(u *unit) { u.settings = r.newSettings(u.substituteFrom) }

func (r *repository) toggleBase() {
	f := pick(r, without(r.folders, r.base))
	f.usesBase = !f.usesBase
}

func (r *repository) toggleKustomization() {
	f := pick(r, r.folders)
	f.hasKustomization = !f.hasKustomization
}

func (r *repository) toggleScope() {
	if crd := r.find(widgetCRD); crd != nil {
		crd.isClusterScoped = !crd.isClusterScoped
	}
}

func (r *repository) addInvalidObject() {
	o := r.newObject(service)
	o.isInvalid = true
	f := pick(r, r.folders)
	f.objects = append(f.objects, o)
}

func (r *repository) addUnusedImage() { pick(r, r.folders).unusedImage = r.unique("image") }

func (r *repository) deleteObject(o *object) {
	for _, f := range append([]*folder{r.entry}, r.folders...) {
		f.objects = without(f.objects, o)
	}
}

func (r *repository) deleteLoose(name string) { delete(r.loose, name) }

func (r *repository) moveObject(from *folder, o *object) {
	to := pick(r, without(r.folders, from))
	from.objects = without(from.objects, o)
	to.objects = append(to.objects, o)
}

func (r *repository) moveFolder() {
	f := pick(r, r.folders)
	f.path = path.Join(path.Dir(f.path), r.unique("moved"))
}
