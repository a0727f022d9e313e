package needs_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kply/kply"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/testing/archives"
	"github.com/kply/kply/internal/testing/peer"
)

// TestCases checks each archive of testdata as a repository, whose cluster starts in the folder cluster if it has one.
// Every finding of this package must be expected as archives.Expected says, and none may show the word hunter2.
// A line "says: TEXT" in the archive's own comment wants that text in a message or a hint.
//
// With files under before/, the check is one of a change: they are what git has in place of the others. An empty one was not there.
func TestCases(t *testing.T) {
	archives.Run(t, func(t *testing.T, _ string, archive *txtar.Archive) {
		expand(archive)
		options := kply.CheckOptions{AllowPartial: true, Against: write(t, archive)}
		if _, err := os.Stat("cluster"); err == nil {
			options.Clusters = []kply.Cluster{{Entries: []string{"cluster"}}}
		}
		result, err := kply.Check(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}

		var got []string
		var said strings.Builder
		for _, d := range result.Findings {
			fmt.Fprintln(&said, d, d.Hint, d.Related)
			if isOwn(d.Code) || d.Code == diag.BuildFailed {
				got = append(got, fmt.Sprintf("%s:%d %s", d.File, d.Line, d.Code))
			}
			if isOwn(d.Code) && d.Hint == "" {
				t.Errorf("no fix for %s", d)
			}
		}
		slices.Sort(got)
		if want := archives.Expected(archive); !slices.Equal(got, want) {
			t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		for line := range strings.Lines(string(archive.Comment)) {
			if text, isWanted := strings.CutPrefix(strings.TrimSpace(line), "says: "); isWanted && !strings.Contains(said.String(), text) {
				t.Errorf("nothing says %s", text)
			}
		}
		if shown, _ := json.Marshal(result.Findings); bytes.Contains(shown, []byte("hunter2")) {
			t.Error("a secret is shown")
		}
		t.Log(said.String())
	})
}

func isOwn(code diag.Code) bool {
	return slices.Contains([]diag.Code{
		diag.MissingObject, diag.MissingKey, diag.MissingPort, diag.UnmatchedSelector, diag.RefusedReference, diag.LateObject,
		diag.DependencyCycle, diag.ExternalObject, diag.StaleReference, diag.StaleGeneratedName, diag.BrokenSelector,
	}, code)
}

// expand writes out the shorthand of the archives. A line "KIND [NAMESPACE/]NAME [(METADATA)]" starts an object, and the rest
// of it may be fields in flow style. Some words stand for what many objects have.
func expand(archive *txtar.Archive) {
	start := regexp.MustCompile(`(?m)^([A-Z]\w+) (?:([\w-]+)/)?([\w.:${}-]+)(?: \((.*?)\))?( [^#\n]*)?( #.*)?((?:\n  .*)*)$`)
	words := strings.NewReplacer(
		"FLUX", "interval: 1m, prune: true, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}",
		"LOCAL", `server: "https://kubernetes.default.svc"`,
		"REPO", `repoURL: "https://git.example/acme/fleet"`,
		"CHART", "interval: 1m, chartRef: {kind: OCIRepository, name: chart, namespace: flux-system}",
		"GIT", "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}",
		"PODS", "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}",
	)
	for i, f := range archive.Files {
		text := start.ReplaceAllStringFunc(string(f.Data), func(object string) string {
			m := start.FindStringSubmatch(object)
			metadata := fmt.Sprintf("name: %q", m[3])
			if m[2] != "" {
				metadata += ", namespace: " + m[2]
			}
			return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {%s, %s},%s%s%s\n}",
				apiVersionOf(m[1]), m[1], metadata, m[4], m[5], m[6], m[7])
		})
		archive.Files[i].Data = []byte(words.Replace(text))
	}
}

func apiVersionOf(kind string) string {
	for version, kinds := range map[string]string{
		"v1":                                "Namespace ConfigMap Secret Service ServiceAccount Pod PersistentVolume PersistentVolumeClaim",
		"apps/v1":                           "Deployment StatefulSet",
		"batch/v1":                          "Job CronJob",
		"autoscaling/v2":                    "HorizontalPodAutoscaler",
		"policy/v1":                         "PodDisruptionBudget",
		"storage.k8s.io/v1":                 "StorageClass",
		"networking.k8s.io/v1":              "Ingress",
		"rbac.authorization.k8s.io/v1":      "Role ClusterRole RoleBinding",
		"apiextensions.k8s.io/v1":           "CustomResourceDefinition",
		"gateway.networking.k8s.io/v1":      "GatewayClass Gateway HTTPRoute",
		"gateway.networking.k8s.io/v1beta1": "ReferenceGrant",
		"kustomize.toolkit.fluxcd.io/v1":    "Kustomization",
		"helm.toolkit.fluxcd.io/v2":         "HelmRelease",
		"source.toolkit.fluxcd.io/v1":       "GitRepository OCIRepository HelmRepository",
		"argoproj.io/v1alpha1":              "Application AppProject",
		"external-secrets.io/v1":            "ExternalSecret ClusterSecretStore",
		"bitnami.com/v1alpha1":              "SealedSecret",
		"cert-manager.io/v1":                "Certificate ClusterIssuer",
		"monitoring.coreos.com/v1":          "ServiceMonitor",
	} {
		if slices.Contains(strings.Fields(kinds), kind) {
			return version
		}
	}
	return "example.com/v1"
}

// write makes the working folder hold an archive, and returns the revision to check against, if any.
func write(t *testing.T, archive *txtar.Archive) (against string) {
	t.Chdir(t.TempDir())
	git := func(args ...string) {
		t.Helper()
		if output, err := exec.CommandContext(t.Context(), peer.Require(t, "git"), args...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v: %s", args, err, output)
		}
	}
	now, then := new(txtar.Archive), new(txtar.Archive)
	for _, f := range archive.Files {
		if name, isEarlier := strings.CutPrefix(f.Name, "before/"); isEarlier {
			then.Files = append(then.Files, txtar.File{Name: name, Data: f.Data})
		} else {
			now.Files = append(now.Files, f)
		}
	}
	git("init", "-q", "-b", "main")
	git("remote", "add", "origin", "https://git.example/acme/fleet")

	if then.Files != nil {
		against = "HEAD"
		for _, f := range now.Files {
			if !slices.ContainsFunc(then.Files, func(other txtar.File) bool { return other.Name == f.Name }) {
				then.Files = append(then.Files, f)
			}
		}
		then.Files = slices.DeleteFunc(then.Files, func(f txtar.File) bool { return len(f.Data) == 0 })
		must(t, txtar.Write(then, "."))
		git("add", ".")
		git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "before")
		git("rm", "-rq", ".")
	}
	must(t, txtar.Write(now, "."))
	return against
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
