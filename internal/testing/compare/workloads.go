package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/discover"
	"github.com/kply/kply/internal/support/git"
)

// A workload is one of those that docs/contributing/performance.md gives figures for.
type workload struct {
	name string
	// repository and commit are on GitHub. Without them, the folder starts empty.
	repository, commit string
	// prepare makes the folder ready, and returns what to run in it.
	prepare func(p programs, dir string) (task, error)
}

// A task is the same work for a peer and for kply.
type task struct {
	theirs, ours script
	// printsOther means that the two outputs have other forms, and status is what kply must then end with.
	printsOther bool
	status      int
}

// programs holds the paths of those that are measured.
type programs struct{ kustomize, flux, kply string }

func (p programs) build(args ...string) task {
	return task{
		theirs: script{slices.Concat([]string{p.kustomize, "build"}, args)},
		ours:   script{slices.Concat([]string{p.kply, "build"}, args)},
	}
}

// outputTree is where a task may write, in its folder. It is removed before each run.
const outputTree = "compare-output"

func workloads() []workload {
	building := func(folder string) func(programs, string) (task, error) {
		return func(p programs, _ string) (task, error) { return p.build(folder), nil }
	}
	const kubeflow, kubeflowCommit = "kubeflow/manifests", "009c88084074904c7743384ff50d3bd70012ef55"
	return []workload{
		{name: "small", prepare: apps(1, 0)},
		{name: "small-patched", prepare: apps(1, 1)},
		{"sourcegraph", "sourcegraph/deploy-sourcegraph-k8s", "3adbbdd73c5d7e92d07ace2c2636d12bb6174f81", building("examples/gke/default")},
		{"argo-cd", "argoproj/argo-cd", "37ee0097cf851bc2dd7665fc081bbce61a7e836e", building("manifests/ha/cluster-install")},
		{"kube-prometheus", "prometheus-operator/kube-prometheus", "4d719f1dea8853540b3823ab1fbe6be74a9953b3", building(".")},
		{"kubeflow", kubeflow, kubeflowCommit, offlineKubeflow},
		{"kubeflow-diff", kubeflow, kubeflowCommit, changedKubeflow},
		{name: "2000-objects", prepare: apps(500, 100)},
		{"gitops-catalog", "redhat-cop/gitops-catalog", "7727f2425149abf9e061665c6d1268a70238c138", allOverlays},
		{"flux", "onedr0p/home-ops", "d9078e4dd52174ad68a4408ca3398f731b2f889e", fluxCluster},
	}
}

// checkOut makes dir hold w's commit and nothing else, and fetches only the first time.
func (w workload) checkOut(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil || w.repository == "" {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, ".git", "shallow")); err != nil {
		fetch := []string{"fetch", "--depth=1", "https://github.com/" + w.repository, w.commit}
		if err := runGit(ctx, dir, []string{"init"}, fetch); err != nil {
			return err
		}
	}
	return runGit(ctx, dir, []string{"checkout", "--force", "--detach", w.commit})
}

func runGit(ctx context.Context, dir string, lines ...[]string) error {
	command := git.Command{Dir: dir, Config: []string{"user.name=compare", "user.email=compare@example.com", "commit.gpgSign=false"}}
	for _, line := range lines {
		if _, err := command.Output(ctx, line[0], line[1:]...); err != nil {
			return err
		}
	}
	return nil
}

// replaceIn makes each pair of replacements in a file.
func replaceIn(path string, pairs ...string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(string(text))), 0o666)
}

// offlineKubeflow leaves out the two applications that have remote bases.
func offlineKubeflow(p programs, dir string) (task, error) {
	return p.build("example"), replaceIn(filepath.Join(dir, "example/kustomization.yaml"),
		"\n- ../applications/pipeline/", "\n# ../applications/pipeline/", "\n- ../applications/trainer/", "\n# ../applications/trainer/")
}

// changedKubeflow has kply compare the two sides of one changed line, and kustomize only build two.
func changedKubeflow(p programs, dir string) (task, error) {
	once, err := offlineKubeflow(p, dir)
	if err == nil {
		err = runGit(context.Background(), dir, []string{"commit", "--all", "--message=offline"})
	}
	if err == nil {
		err = replaceIn(filepath.Join(dir, "common/dex/base/deployment.yaml"), "containerPort: 5556", "containerPort: 8080")
	}
	return task{slices.Repeat(once.theirs, 2), script{{p.kply, "diff", "--against", "HEAD", "example"}}, true, 1}, err
}

// allOverlays builds those overlays that need neither a network nor Helm. kply does so in one run.
func allOverlays(p programs, dir string) (task, error) {
	all := task{ours: script{{p.kply, "build", "--output-tree", outputTree}}, printsOther: true}
	found, err := discover.Kustomizations(dir)
	if err != nil {
		return all, err
	}
	for _, path := range found {
		overlay, err := filepath.Rel(dir, path)
		if err != nil || !strings.Contains(filepath.ToSlash(overlay), "/overlays/") {
			continue
		}
		one := p.build(overlay)
		if alone, err := one.ours.run(dir); err == nil && alone.status == 0 {
			all.theirs = append(all.theirs, one.theirs...)
			all.ours[0] = append(all.ours[0], overlay)
		}
	}
	return all, nil
}

func fluxCluster(p programs, _ string) (task, error) {
	return task{
		theirs: script{{
			p.flux, "build", "kustomization", "cluster-apps", "--recursive", "--dry-run", "--path=kubernetes/apps",
			"--kustomization-file=kubernetes/flux/cluster/ks.yaml", "--local-sources=GitRepository/flux-system/flux-system=.",
		}},
		ours:        script{{p.kply, "render", "--flux-version=2.8", "--allow-partial", "kubernetes/flux/cluster"}},
		printsOther: true,
	}, nil
}

// apps writes a base of applications with four objects each, and an overlay that renames all and patches some.
func apps(count, patched int) func(programs, string) (task, error) {
	const (
		app = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
spec:
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      serviceAccountName: %[1]s
      containers:
      - name: server
        image: example.com/%[1]s:v1
        volumeMounts: [{name: settings, mountPath: /etc/settings}]
      volumes:
      - name: settings
        configMap: {name: %[1]s}
---
apiVersion: v1
kind: Service
metadata:
  name: %[1]s
spec:
  selector: {app: %[1]s}
  ports: [{name: https, port: 443}]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: %[1]s
`
		patch = "- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, " +
			"spec: {template: {spec: {containers: [{name: server, args: [--live]}]}}}}'\n"
	)
	return func(p programs, dir string) (task, error) {
		files := map[string]string{
			"live/kustomization.yaml": "resources: [../base]\nnamespace: live\nnameSuffix: -live\ncommonLabels: {tier: live}\npatches:\n",
		}
		resources, generators := "resources:\n", "configMapGenerator:\n"
		for i := range count {
			name := fmt.Sprint("service-", i)
			files["base/"+name+".yaml"] = fmt.Sprintf(app, name)
			resources = resources + "- " + name + ".yaml\n"
			generators = generators + "- {name: " + name + ", literals: [level=info]}\n"
			if i < patched {
				files["live/kustomization.yaml"] += fmt.Sprintf(patch, name)
			}
		}
		files["base/kustomization.yaml"] = resources + generators
		for name, text := range files {
			path := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return task{}, err
			}
			if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
				return task{}, err
			}
		}
		return p.build("live"), nil
	}
}
