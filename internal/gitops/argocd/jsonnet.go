package argocd

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/gitops/argocd/jsonnet"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/secret"
)

type jsonnetOptions struct {
	ExtVars, Tlas []jsonnet.Variable
	Libs          []settings.Text
}

func (o jsonnetOptions) isEmpty() bool { return len(o.ExtVars)+len(o.Tlas)+len(o.Libs) == 0 }

// jsonnetPrograms evaluates those of one source.
type jsonnetPrograms struct {
	*openSource
	jsonnetOptions
	// folder is the source's path, and evaluator is made for the first program.
	folder    string
	evaluator *jsonnet.Evaluator
}

// evaluate returns the documents that a program gives: an object, or an array of them.
func (p *jsonnetPrograms) evaluate(ctx context.Context, name string) ([]*yaml.Node, error) {
	if p.evaluator == nil {
		if err := p.start(ctx); err != nil {
			return nil, err
		}
	}
	// Argo CD writes the result over the source, so each program has the variables expanded once more.
	if err := errors.Join(p.expand(ctx, p.ExtVars), p.expand(ctx, p.Tlas)); err != nil {
		p.run.MayRead(p.repository.Tree, p.Path.Value)
		return nil, err
	}
	secrets := p.run.SecretsIn(node.Get(p.written, "directory", "jsonnet"))
	for _, value := range secrets {
		p.run.Report.Withhold(value.Value)
	}
	result, err := p.evaluator.Evaluate(path.Join(p.folder, name), jsonnet.Arguments{External: p.ExtVars, TopLevel: p.Tlas})
	if err != nil {
		return nil, err
	}
	result = secret.Carried(node.List(p.Path.At, secrets...), result)
	documents := []*yaml.Node{result}
	if node.IsList(result) {
		documents = slices.Clone(result.Content)
	}
	documents = slices.DeleteFunc(documents, node.IsNull)
	for _, document := range documents {
		if err := checkKind(document); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func (p *jsonnetPrograms) start(ctx context.Context) error {
	p.folder = path.Clean(p.Path.Value)
	libraries := []string{p.folder}
	for _, lib := range p.Libs {
		name := path.Clean(strings.TrimLeft(lib.Value, "/"))
		if !fs.ValidPath(name) {
			return diag.Errorf(lib.At, "expected a folder inside the repository, relative to its root")
		}
		libraries = append(libraries, name)
	}
	top, err := p.run.Open(ctx, p.repository.Tree, settings.Text{Value: ".", At: p.Path.At})
	if err != nil {
		return err
	}
	evaluator, err := jsonnet.New(ctx, p.run, top, libraries)
	if err != nil {
		return err
	}
	p.evaluator = evaluator
	return nil
}

func (p *jsonnetPrograms) expand(ctx context.Context, variables []jsonnet.Variable) (err error) {
	for i := 0; i < len(variables) && err == nil; i++ {
		variables[i].Value, err = p.substitute(ctx, variables[i].Value)
	}
	return err
}
