package flux

import (
	"io/fs"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
)

// inventKustomization lists what Flux finds in a folder that has no kustomization.
func inventKustomization(folder *gitops.Folder, tree *snapshot.Snapshot, at source.Pos) (*settings.Kustomization, error) {
	k := &settings.Kustomization{At: at}
	if err := scan(folder, ".", func(name string) { k.Resources = append(k.Resources, settings.Text{Value: name, At: at}) }); err != nil {
		return nil, diag.At(at, err)
	}
	if k.Resources != nil {
		return k, nil
	}
	switch ignored, err := isIgnoredWhole(tree, folder.Path()); {
	case err != nil:
		return nil, diag.At(at, err)
	case ignored:
		return nil, diag.Errorf(at, "the ignore rules of the source leave out all of %s", folder.Name("."))
	}
	// Flux sets this only so that kustomize does not refuse the file as empty.
	k.Namespace = settings.Text{Value: "_placeholder", At: at}
	return k, nil
}

// scan finds YAML files, and folders with a kustomization, which it does not enter.
func scan(folder *gitops.Folder, dir string, found func(name string)) error {
	entries, err := folder.Entries(dir)
	for _, entry := range entries {
		switch name := dir + "/" + entry.Name(); {
		case err != nil:
		case !entry.IsDir() && discover.IsYAML(name), entry.IsDir() && folder.KustomizationIn(name) != "":
			found(name)
		case entry.IsDir():
			err = scan(folder, name, found)
		}
	}
	return err
}

// isIgnoredWhole tells a folder that the source lacks from one that is empty,
// which matters: Flux fails on the one, and for the other prunes all it has applied.
func isIgnoredWhole(tree *snapshot.Snapshot, dir string) (ignored bool, err error) {
	name, _ := tree.FromRoot(dir)
	if name == "." {
		return false, nil
	}
	ignored, err = tree.Ignores(name + "/")
	if !ignored {
		return false, err
	}
	err = tree.Walk(dir, func(_ string, entry fs.DirEntry, err error) error {
		ignored = ignored && err == nil && entry.IsDir()
		return err
	})
	return ignored, err
}
