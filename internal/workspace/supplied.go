package workspace

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/input/manifestfiles"
	"github.com/kply/kply/internal/input/reads"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// resolveSupplied follows a path that describes the cluster, and need not be in git.
// What a revision lacks is therefore taken from the working tree.
func (e *Evaluation) resolveSupplied(path string) (*snapshot.Snapshot, snapshot.Entry) {
	found := e.Files.Resolve(path)
	if e.present != nil && snapshot.IsMissing(found.Err) {
		return e.present, e.present.Resolve(path)
	}
	return e.Files, found
}

// read returns the texts, and then the files at the paths.
func (e *Evaluation) read(all Files, log *reads.Log) ([]File, error) {
	texts := slices.Clone(all.Texts)
	reader := manifestfiles.Reader{Log: log}
	for _, path := range all.Paths {
		files, _ := e.resolveSupplied(path)
		more, err := reader.Read(files, path)
		if err != nil {
			return nil, err
		}
		texts = append(texts, more...)
	}
	return texts, nil
}

// givenFile is a file of given objects, as it was parsed.
type givenFile struct {
	objects []*resource.Resource
	report  *diag.Reporter
	err     error
}

// readGiven refuses a group that contradicts itself. Only an earlier group may override.
func (e *Evaluation) readGiven(groups []Files, log *reads.Log, report *diag.Reporter) (given []*resource.Resource, err error) {
	var errs []error
	for _, group := range groups {
		files, err := e.read(group, log)
		errs = append(errs, err)
		var objects []*resource.Resource
		for _, file := range files {
			parsed := e.parseGiven(file)
			report.Join(parsed.report)
			objects = append(objects, parsed.objects...)
			errs = append(errs, parsed.err)
		}
		errs = append(errs, gitops.CheckGiven(objects))
		given = append(given, objects...)
	}
	return given, errors.Join(errs...)
}

func (w *Workspace) parseGiven(file File) givenFile {
	return w.given.Get(snapshot.VersionOf(file.Name, file.Data), func() (givenFile, bool) {
		parsed := givenFile{report: new(diag.Reporter)}
		text, err := yamlread.Decode(w.Texts(), file.Name, slices.Clone(file.Data))
		if err != nil {
			parsed.err = err
			return parsed, true
		}
		parsed.objects, err = manifest.ReadApplied(text, parsed.report)
		parsed.err = diag.At(text.Pos(0, 0), err)
		return parsed, true
	})
}

// valuesFile is a file of values for a chart, as it was parsed.
type valuesFile struct {
	documents []*yaml.Node
	err       error
}

// readValues returns the documents of some files.
func (e *Evaluation) readValues(paths []string, log *reads.Log) (roots []*yaml.Node, err error) {
	for _, path := range paths {
		files, found := e.resolveSupplied(path)
		log.Resolved(found)
		log.Read(found.Path)
		parsed := e.values.Get(files.Version(found), func() (parsed valuesFile, keep bool) {
			parsed.documents, parsed.err = e.parseValues(files, found)
			return parsed, true
		})
		if parsed.err != nil {
			return nil, parsed.err
		}
		roots = append(roots, parsed.documents...)
	}
	return roots, nil
}

func (e *Evaluation) parseValues(files *snapshot.Snapshot, found snapshot.Entry) ([]*yaml.Node, error) {
	name := files.Name(found.Path)
	rep := new(diag.Reporter).Spending(budget.New(budget.Aside))
	data, err := files.Read(found, rep.Budget(), source.Pos{})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", files.Name(found.Asked), err)
	}
	text, err := yamlread.Decode(e.Texts(), name, data)
	if err != nil {
		return nil, err
	}
	// As in Helm 4, each document lies over those before it.
	return yamlread.AsKubernetes(text, rep)
}
