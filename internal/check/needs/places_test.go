package needs_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/check"
	"github.com/kply/kply/internal/check/needs"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/workspace"
)

const linked = `
-- cluster/units.yaml --
Kustomization flux-system/data spec: {FLUX, path: data}
Kustomization flux-system/web spec: {FLUX, path: web, dependsOn: [{name: data}]}
-- data/secret.yaml --
ExternalSecret default/fetch spec: {target: {name: token}, data: [{secretKey: password}]}
-- web/kustomization.yaml --
namespace: default
namePrefix: prod-
resources: [web.yaml]
configMapGenerator: [{name: settings, literals: [A=1]}]
-- web/web.yaml --
Deployment web spec: {PODS, spec: {containers: [{name: main, ports: [{name: http, containerPort: 80}],
  envFrom: [{configMapRef: {name: settings}}],
  env: [{name: P, valueFrom: {secretKeyRef: {name: token, key: password}}}]}]}}}
Service front spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}
`

func TestLinks(t *testing.T) {
	archive := txtar.Parse([]byte(linked))
	expand(archive)
	write(t, archive)
	files, err := snapshot.Disk(snapshot.Options{})
	must(t, err)
	defer files.Close()
	e, err := workspace.New(workspace.Config{Build: build.Options{Trace: true}, Review: true}).Evaluate(t.Context(), files, workspace.Request{}, nil)
	must(t, err)
	graph := check.ViewOfCluster(t.Context(), e, e.Render(t.Context(), e.Scope.Clusters[0])).Needs()

	// Each place is a file, and a text with a bar before the name.
	for from, to := range map[string]string{
		"cluster/units.yaml [{name: |data":   `cluster/units.yaml name: |"data"`,
		"web/web.yaml name: |token":          "data/secret.yaml name: |token",
		"web/web.yaml key: |password":        "data/secret.yaml secretKey: |password",
		"web/web.yaml name: |settings":       "web/kustomization.yaml name: |settings",
		"web/web.yaml targetPort: |http":     "web/web.yaml name: |http",
		"web/web.yaml selector: {app: |web}": "web/web.yaml {labels: {app: |web",
	} {
		use, declaration := placeOf(t, from), placeOf(t, to)
		within := use
		within.Column += 2
		isRight := func(l needs.Link) bool { return l.From.Location == use && l.To.Location == declaration }
		if links := graph.LinksFrom(within); len(links) != 1 || !isRight(links[0]) {
			t.Errorf("from %s: got %s", from, describe(links))
		}
		if links := graph.LinksTo(declaration); !slices.ContainsFunc(links, isRight) {
			t.Errorf("to %s: got %s", to, describe(links))
		}
	}
	if links := graph.LinksFrom(placeOf(t, "web/web.yaml name: |main")); links != nil {
		t.Errorf("a container's name leads to %s", describe(links))
	}
}

func placeOf(t *testing.T, place string) source.Location {
	t.Helper()
	file, marked, _ := strings.Cut(place, " ")
	data, err := os.ReadFile(file)
	must(t, err)
	offset := strings.Index(string(data), strings.Replace(marked, "|", "", 1))
	if offset < 0 {
		t.Fatalf("there is no %s", place)
	}
	before := string(data[:offset+strings.Index(marked, "|")])
	return source.Location{File: file, Line: strings.Count(before, "\n") + 1, Column: len(before) - strings.LastIndex(before, "\n")}
}

func describe(links []needs.Link) (text string) {
	for _, l := range links {
		text += fmt.Sprintf("\n%s -> %s", l.From.Location, l.To.Location)
	}
	return text
}
