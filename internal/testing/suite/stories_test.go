package suite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	jsonpatch "github.com/evanphx/json-patch"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/testing/randomcluster"
)

// A story is a small cluster, a change to it, and what kply should say. A file of them has a blank line after each:
//
//	# The title
//	  FILE KIND NAME [FIELDS]   an object, which FIELDS amend as a merge patch. The cluster starts in the folder "cluster"
//	- FILE text ANYTHING        a line of text. With - the line is only there before the change, and with + only after it
//	> WHAT KPLY SAYS
type story struct {
	title string
	lines []string
	want  []string
}

// skeletons holds the least of each kind that is valid. NAME stands for its name.
var skeletons = map[string]string{
	"GitRepository": `{apiVersion: source.toolkit.fluxcd.io/v1, metadata: {namespace: flux}, spec: {interval: 1m, url: $URL, ref: {branch: main}}}`,
	"Kustomization": `{apiVersion: kustomize.toolkit.fluxcd.io/v1, metadata: {namespace: flux},
		spec: {interval: 1m, path: NAME, prune: true, sourceRef: {kind: GitRepository, name: fleet}}}`,
	"HelmRepository": `{apiVersion: source.toolkit.fluxcd.io/v1, metadata: {namespace: flux}, spec: {interval: 1m, url: "https://charts.example"}}`,
	"HelmRelease": `{apiVersion: helm.toolkit.fluxcd.io/v2, metadata: {namespace: flux},
		spec: {interval: 1m, chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: fleet}}}}}`,
	"Application": `{apiVersion: argoproj.io/v1alpha1, metadata: {namespace: argocd}, spec: {project: default, source: {repoURL: $URL, path: NAME},
		destination: {server: "https://kubernetes.default.svc", namespace: default}, syncPolicy: {automated: {prune: true}}}}`,
	"ApplicationSet": `{apiVersion: argoproj.io/v1alpha1, metadata: {namespace: argocd}, spec: {generators: [{list: {elements: [{app: app}]}}],
		template: {metadata: {name: "{{app}}"}, spec: {project: default, source: {repoURL: $URL, path: app},
		destination: {server: "https://kubernetes.default.svc", namespace: default}, syncPolicy: {automated: {prune: true}}}}}}`,
	"AppProject": `{apiVersion: argoproj.io/v1alpha1, metadata: {namespace: argocd},
		spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}]}}`,
	"Namespace":   `{apiVersion: v1}`,
	"ClusterRole": `{apiVersion: rbac.authorization.k8s.io/v1}`,
	"ConfigMap":   `{apiVersion: v1, metadata: {namespace: default}}`,
	"Secret":      `{apiVersion: v1, metadata: {namespace: default}}`,
	"Service":     `{apiVersion: v1, metadata: {namespace: default}, spec: {ports: [{port: 80}]}}`,
	"PersistentVolumeClaim": `{apiVersion: v1, metadata: {namespace: default},
		spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}}`,
	"Job": `{apiVersion: batch/v1, metadata: {namespace: default}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`,
	"StatefulSet": `{apiVersion: apps/v1, metadata: {namespace: default}, spec: {selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}},
		volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`,
	"CustomResourceDefinition": `{apiVersion: apiextensions.k8s.io/v1, spec: {group: db.example, scope: Namespaced, names: {kind: Pool, plural: pools},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`,
	"Pool": `{apiVersion: db.example/v1, metadata: {namespace: default}}`,
}

// teller returns what kply says of a working tree, in the words of the stories.
type teller func(c checkout) []string

func forEachStory(t *testing.T, dir string, tell teller) {
	files, _ := filepath.Glob(filepath.Join("testdata", dir, "*.txt"))
	if files == nil {
		t.Fatal("there are no stories")
	}
	for _, file := range files {
		for _, s := range readStories(t, file) {
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txt")+"/"+s.title, func(t *testing.T) { s.run(t, tell) })
		}
	}
}

// run commits the state before the story, and makes the change.
func (s story) run(t *testing.T, tell teller) {
	var change randomcluster.Change
	change.Before.Files = s.files(t, '-')
	change.After.Files = s.files(t, '+')
	c := commitBefore(t, change)
	c.applyChange()
	got := tell(c)
	slices.Sort(got)
	if diff := cmp.Diff(s.want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func readStories(t *testing.T, file string) (stories []story) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		lines := strings.Split(paragraph, "\n")
		s := story{title: strings.TrimPrefix(lines[0], "# ")}
		for _, line := range lines[1:] {
			if want, isWanted := strings.CutPrefix(line, "> "); isWanted {
				s.want = append(s.want, want)
			} else {
				s.lines = append(s.lines, line)
			}
		}
		slices.Sort(s.want)
		stories = append(stories, s)
	}
	return stories
}

// files returns one side of the story, with each object on a line of its own.
func (s story) files(t *testing.T, sign byte) fstest.MapFS {
	files := fstest.MapFS{}
	for _, line := range append([]string{"  cluster/source.yaml GitRepository fleet"}, s.lines...) {
		if line[0] != ' ' && line[0] != sign {
			continue
		}
		name, rest, _ := strings.Cut(line[2:], " ")
		kind, rest, _ := strings.Cut(rest, " ")
		if kind != "text" {
			rest = "---\n" + objectOf(t, kind, rest)
		}
		if files[name] == nil {
			files[name] = new(fstest.MapFile)
		}
		files[name].Data = append(files[name].Data, rest+"\n"...)
	}
	return files
}

func objectOf(t *testing.T, kind, nameAndFields string) string {
	name, fields, _ := strings.Cut(nameAndFields, " ")
	skeleton := strings.NewReplacer("NAME", name, "$URL", `"`+randomcluster.URL+`"`, "\t", " ").Replace(skeletons[kind])
	object := []byte("{}")
	for _, layer := range []string{skeleton, "{kind: " + kind + ", metadata: {name: " + name + "}}", "{" + fields + "}"} {
		patch, err := yaml.YAMLToJSON([]byte(layer))
		if err == nil {
			object, err = jsonpatch.MergePatch(object, patch)
		}
		if err != nil {
			t.Fatalf("%s %s: %v", kind, nameAndFields, err)
		}
	}
	return string(object)
}

func storyCluster() []kply.Cluster { return []kply.Cluster{{Entries: []string{"cluster"}}} }
