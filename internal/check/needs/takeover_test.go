package needs_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/inspect"
	"github.com/kply/kply/internal/support/diag"
)

const edited = `
-- kply.yaml --
version: 1
providers: [{kind: Database, provides: Secret, name: "{spec.owner}"}]
-- cluster/units.yaml --
Kustomization flux-system/other spec: {FLUX, path: other}
Kustomization flux-system/web spec: {FLUX, path: web, targetNamespace: shop}
Kustomization flux-system/parent spec: {FLUX, path: parent}
-- other/objects.yaml --
Namespace shop
Namespace shed
Spare shop/gizmo
ConfigMap shop/settings
CustomResourceDefinition databases.example.com spec: {group: example.com, scope: Namespaced, names: {kind: Database, plural: databases},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}
-- web/objects.yaml --
Database data spec: {owner: login, user: logon, widgetRef: {name: gizmos}, watch: {kind: container, name: main}}
Pod web spec: {containers: [{name: main, image: web, ports: [{name: http, containerPort: 80}], livenessProbe: {tcpSocket: {port: htp}},
  envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}]}]}
-- parent/objects.yaml --
Database shopp/spare
Kustomization flux-system/child spec: {FLUX, path: child, targetNamespace: shedd}
-- child/objects.yaml --
ClusterRole reader
`

// What each edit brings to light depends on a unit that it does not touch.
func TestAnEditGivesTheFindingsOfAFreshCheck(t *testing.T) {
	for name, edit := range map[string]struct{ file, old, text string }{
		"a provider is renamed":        {"other/objects.yaml", `"settings"`, `"setings"`},
		"a provider loses its user":    {"web/objects.yaml", "name: settings", "name: setings, optional: true"},
		"a key comes to name a kind":   {"other/objects.yaml", "Spare", "Widget"},
		"a kind loses its namespace":   {"other/objects.yaml", "Namespaced", "Cluster"},
		"a maker goes by another name": {"kply.yaml", "spec.owner", "spec.user"},
		"a child is not rendered":      {"child/objects.yaml", "ClusterRole", "["},
	} {
		t.Run(name, func(t *testing.T) {
			archive := txtar.Parse([]byte(edited))
			expand(archive)
			write(t, archive)
			saved, err := os.ReadFile(edit.file)
			must(t, err)
			session := newSession(t)
			unsaved := map[string]string{session.Real(edit.file): strings.Replace(string(saved), edit.old, edit.text, 1)}

			before := findingsOf(t, session, nil)
			got := findingsOf(t, session, unsaved)
			want := findingsOf(t, newSession(t), unsaved)
			if got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			if want == before {
				t.Errorf("the edit changes nothing:\n%s", want)
			}
		})
	}
}

func newSession(t *testing.T) *inspect.Session {
	t.Helper()
	session, err := inspect.NewSession(snapshot.Options{})
	must(t, err)
	t.Cleanup(session.Close)
	return session
}

func findingsOf(t *testing.T, session *inspect.Session, unsaved map[string]string) (text string) {
	t.Helper()
	state, err := session.Update(t.Context(), unsaved)
	must(t, err)
	for _, d := range state.Findings {
		if isOwn(d.Code) || d.Code == diag.BuildFailed {
			text += fmt.Sprintln(d, d.Hint)
		}
	}
	return text
}
