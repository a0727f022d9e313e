package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	web     = "apps/base/web.yaml"
	release = "apps/base/release.yaml"
)

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func expectIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
	if strings.Contains(text, "hunter2") {
		t.Errorf("a secret is shown:\n%s", text)
	}
}

func TestFindingsComeAndGoWithUnsavedText(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	expect(t, e.findings(), nil)

	e.replace(web, "  replicas: 1", "  replcas: 1")
	expect(t, e.findings(), []string{web + ":6 invalid-object: replcas"})
	expectIn(t, e.settled()[web][0].Message, `did you mean "replicas"?`, "clusters/prod:", "clusters/staging:")

	// The edit breaks a file that is not open.
	e.replace(web, "replcas", "replicas")
	e.replace("apps/base/kustomization.yaml", "- web.yaml\n", "")
	expect(t, e.findings(), []string{
		"apps/base/web.yaml:1 unread-manifest: apiVersion",
		"apps/prod/kustomization.yaml:6 unmatched-patch: Deployment",
	})

	e.close("apps/base/kustomization.yaml")
	expect(t, e.findings(), nil)
}

func TestFindingWithoutAFileIsNotLost(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	e.replace("clusters/staging/apps.yaml", "./apps/base", "./apps/base\n  components: [gone]")
	e.write("kply.yaml", "version: 1\nroots: []\nentries: {}\n")
	expectIn(t, e.settled()["kply.yaml"][0].Message, "has no roots and no entries")
}

func TestFolderWithoutKubernetesHasNoFindings(t *testing.T) {
	e := openEditor(t, t.TempDir())
	e.write("notes.yaml", "a: [")
	expect(t, len(e.settled()), 0)
	expect(t, e.hover("notes.yaml", "^a"), "")
}

func TestQuickFixes(t *testing.T) {
	for _, c := range []struct{ file, right, wrong string }{
		{web, "  replicas: 1", "  replcas: 1"},
		{web, "😀 ${DOMAIN}", "😀 ${DOMIAN}"},
		{web, "configMapRef: {name: settings}", "configMapRef: {name: setings}"},
		{"apps/base/kustomization.yaml", "- release.yaml", "- relase.yaml"},
		{"apps/prod/kustomization.yaml", "- ../base", "- ../bose"},
	} {
		t.Run(c.wrong, func(t *testing.T) {
			e := openEditor(t, writeFleet(t))
			saved := e.text(c.file)
			e.replace(c.file, c.right, c.wrong)
			params := codeActionParams{TextDocument: e.document(c.file)}
			params.Range.Start = e.at(c.file, "^"+c.wrong).Position
			params.Range.End = params.Range.Start
			params.Context.Only = []string{kindQuickFix}
			var actions []codeAction
			e.call("textDocument/codeAction", params, &actions)
			if len(actions) != 1 {
				t.Fatalf("%d actions for %v", len(actions), e.settled())
			}
			edit := actions[0].Edit.Changes[params.TextDocument.URI][0]
			e.replace(c.file, e.covered(c.file, edit.Range), edit.NewText)
			expect(t, e.text(c.file), saved)
		})
	}
}

func TestHover(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	expect(t, e.hover(web, "rep^licas"), "`spec.replicas` of `Deployment web`\n\n"+
		"- `3` in `clusters/prod`, by [`apps/prod/more.yaml:6`](<apps/prod/more.yaml#L6>)\n"+
		"- `1` in `clusters/staging`")
	// The patch puts another container before this one.
	expect(t, e.hover(web, "image: shop/^web"), "`spec.template.spec.containers.[name=web].image` of `Deployment web`\n\n"+
		"- `shop/web:1` in `clusters/prod`, `clusters/staging`")
	expectIn(t, e.hover("apps/prod/more.yaml", "replicas: ^3"), "- `3` in `clusters/prod`")
	expectIn(t, e.hover("tools/base/job.yaml", "image: ^tools"), "- `tools:2` in `tools/east`, `tools/west`, by [`tools/east/kustomization.yaml:2`]")
	expectIn(t, e.hover(web, "^data: {mode"), "mode: fast")
	expectIn(t, e.hover(web, "data: {mo^de"), "`data.mode`")

	expect(t, e.hover(web, "😀 ${DO^MAIN}"), "`${DOMAIN}`\n\n"+
		"- `shop.example` in `clusters/prod`, by [`clusters/prod/apps.yaml:11`](<clusters/prod/apps.yaml#L11>)\n"+
		"- `staging.example` in `clusters/staging`, by [`clusters/staging/apps.yaml:11`](<clusters/staging/apps.yaml#L11>)")
	expectIn(t, e.hover(web, "grüß ^😀"), "grüß", "shop.example", "staging.example")
}

func TestSecretsStayHidden(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	expectIn(t, e.hover(web, "${TO^KEN}"), "`(hidden)` in `clusters/prod`", "`none` in `clusters/staging`")
	for _, marked := range []string{"TOKEN, ^value", "^env:", "pass^word", "^stringData"} {
		expectIn(t, e.hover(web, marked), "(hidden)")
	}
	expectIn(t, e.hover("clusters/prod/apps.yaml", "TOKEN: ^hunter2"), "(hidden)")

	// A plain variable is hidden once it goes into a Secret.
	e.replace("clusters/prod/apps.yaml", "shop.example", "hunter2.example")
	e.replace(web, "password: hunter2", "password: ${DOMAIN}")
	expectIn(t, e.hover(web, "😀 ${DO^MAIN}"), "(hidden)")
	expectIn(t, e.hover("clusters/prod/apps.yaml", "^DOMAIN"), "(hidden)")
}

func TestDefinitionsAndReferences(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	for _, c := range []struct {
		method, file, marked string
		want                 []string
	}{
		{"definition", "apps/prod/kustomization.yaml", "../^base", []string{"apps/base/kustomization.yaml:1"}},
		{"definition", "apps/prod/kustomization.yaml", "path: mo^re", []string{"apps/prod/more.yaml:1"}},
		{"definition", "tools/base/kustomization.yaml", "run=run.^sh", []string{"tools/base/run.sh:1"}},
		{"definition", "clusters/prod/apps.yaml", "./apps/^prod", []string{"apps/prod/kustomization.yaml:1"}},
		{"definition", release, "./charts/^cache", []string{"charts/cache/Chart.yaml:1"}},
		{"definition", web, "😀 ${^DOMAIN}", []string{"clusters/prod/apps.yaml:11", "clusters/staging/apps.yaml:11"}},
		{"definition", web, "Ref: {name: se^ttings", []string{web + ":23 settings"}},
		{"definition", "apps/prod/more.yaml", "^replicas", []string{web + ":4 web"}},
		{"definition", "apps/prod/kustomization.yaml", "kind: ^Deployment", []string{web + ":4 web"}},
		{"definition", web, "^replicas", nil},

		{"references", web, "  name: ^settings", []string{web + ":18 settings"}},
		{"references", web, "  name: ^web", []string{"apps/prod/more.yaml:1"}},
		{"references", "clusters/prod/apps.yaml", "^DOMAIN", []string{web + ":15 ${DOMAIN}"}},
		{"references", web, "^replicas", []string{"apps/base/kustomization.yaml:3 web.yaml"}},
		{
			"references",
			"apps/base/kustomization.yaml",
			"^namespace",
			[]string{"apps/prod/kustomization.yaml:2 ../base", "clusters/staging/apps.yaml:7 ./apps/base"},
		},
	} {
		t.Run(c.method+" "+c.marked, func(t *testing.T) { expect(t, e.places(c.method, c.file, c.marked), c.want) })
	}
}

func labelsOf(items []completionItem) (labels []string) {
	for _, item := range items {
		labels = append(labels, item.Label)
	}
	return labels
}

func TestCompletion(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	saved := e.text(release)
	after := func(typed string) []completionItem {
		e.write(release, saved+typed+"\n")
		return e.completions(release, `"7"`+"\n"+typed+"^")
	}
	expect(t, labelsOf(after("    ")), []string{"image", "metrics", "persistent", "shards"})
	expect(t, labelsOf(after("    metrics:\n      p")), []string{"port"})
	expect(t, labelsOf(after("    shards:\n    - s")), []string{"size"})
	expect(t, labelsOf(after("      pullPolicy: ")), []string{"Always", "Never"})
	expect(t, labelsOf(after("    persistent: t")), []string{"false", "true"})
	expect(t, labelsOf(after("  inst")), nil)

	e.write(release, strings.Replace(saved, "    image:\n      tag: \"7\"\n", "    pers\n", 1))
	expect(t, len(e.completions(release, "pers^")), 4)

	// This one is no YAML.
	items := after("      rep")
	expect(t, labelsOf(items), []string{"pullPolicy", "repository", "tag"})
	expect(t, items[0].Documentation, "When to pull.")
	expect(t, items[1], completionItem{
		Label: "repository", Kind: completionProperty, Detail: "default: shop/cache", Documentation: "Where the image is kept.",
		TextEdit: textEdit{textRange{position{12, 6}, position{12, 9}}, "repository:"},
	})
	expect(t, labelsOf(e.completions(web, "  ^replicas")), nil)
}

func TestCompletionInAFileOfValues(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	e.write("apps/base/values.yaml", "image:\n  t")
	e.replace("apps/base/kustomization.yaml", "resources:",
		"configMapGenerator: [{name: values, files: [values.yaml], options: {disableNameSuffixHash: true}}]\nresources:")
	e.replace(release, "  values:", "  valuesFrom: [{kind: ConfigMap, name: values}]\n  values:")
	expect(t, labelsOf(e.completions("apps/base/values.yaml", "  t^")), []string{"pullPolicy", "repository", "tag"})
}

func TestHalfTypedText(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	e.replace(web, "replicas: 1", "replicas: 2")
	e.settled()
	e.replace(web, "  name: web\n", "  name: web\n  labels: {a: b}\n  anno\n")
	found := e.findings()
	if len(found) != 1 || !strings.HasPrefix(found[0], web+":6 build-failed") {
		t.Errorf("found %q", found)
	}
	expectIn(t, e.hover(web, "rep^licas"), "`3` in `clusters/prod`", "`2` in `clusters/staging`")
	expectIn(t, e.hover("apps/prod/more.yaml", "^replicas"), "`3` in `clusters/prod`")
	expect(t, e.places("definition", "apps/prod/more.yaml", "^replicas"), []string{web + ":4 web"})
	expect(t, e.places("definition", web, "Ref: {name: se^ttings"), []string{web + ":25 settings"})
	expect(t, e.hover(web, "^anno"), "")
}

func TestHoverNamesWhatDoesNotRender(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	e.replace("apps/prod/kustomization.yaml", "more.yaml", "gone.yaml")
	expectIn(t, e.hover(web, "rep^licas"), "`1` in `clusters/staging`", "does not render: `clusters/prod:Kustomization/flux-system/apps`")
	expect(t, e.places("definition", "apps/prod/kustomization.yaml", "../^base"), []string{"apps/base/kustomization.yaml:1"})
}

func TestCommands(t *testing.T) {
	dir := writeFleet(t)
	commitAll(t, dir)
	e := openEditor(t, dir)
	run := func(name, file string) (text string) {
		e.call("workspace/executeCommand", command{Command: name, Arguments: []string{e.document(file).URI}}, &text)
		e.mu.Lock()
		defer e.mu.Unlock()
		shown, err := os.ReadFile(e.shown[len(e.shown)-1])
		must(t, err)
		expect(t, string(shown), text)
		return text
	}
	expectIn(t, run(commandDiff, web), "as it was at HEAD")

	e.replace(release, `tag: "7"`, `tag: "8"`)
	e.replace("tools/east/kustomization.yaml", `"2"`, `"3"`)
	expectIn(t, run(commandRender, release), "# clusters/prod:HelmRelease/default/cache: 1 object", "image: shop/cache:8", "password: (hidden)")
	changes := run(commandDiff, release)
	expectIn(t, changes, `"shop/cache:7" -> "shop/cache:8"`)
	if strings.Contains(changes, "tools") {
		t.Errorf("another file's change is shown:\n%s", changes)
	}
	expectIn(t, run(commandDiff, "tools/base/job.yaml"), `"tools:2" -> "tools:3"`)
}

func TestChangesOnDiskAreFollowedUnasked(t *testing.T) {
	e := openEditor(t, writeFleet(t))
	expect(t, e.findings(), nil)
	must(t, os.Remove(filepath.Join(e.dir, "apps/prod/more.yaml")))
	for deadline := time.Now().Add(2 * time.Minute); e.findings() == nil && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	expect(t, e.findings(), []string{"apps/prod/kustomization.yaml:4 build-failed: more.yaml"})
}

func TestColumnsAreCountedAsTheClientAsks(t *testing.T) {
	for offered, want := range map[encoding]int{"": 29, "latin-1": 29, utf16Encoding: 29, utf8Encoding: 32, utf32Encoding: 28} {
		e := openEditor(t, writeFleet(t), offered)
		e.replace("tools/east/kustomization.yaml", "resources: [../base]", "{namespace: é😀, nameSuffix: 7, resources: [../base],")
		e.replace("tools/east/kustomization.yaml", `"2"}]`, `"2"}]}`)
		expect(t, e.settled()["tools/east/kustomization.yaml"][0].Range.Start, position{0, want})
	}
}

func TestFolderWithinAnotherIsCheckedWithThat(t *testing.T) {
	top, other := t.TempDir(), t.TempDir()
	params := initializeParams{
		RootURI:          uriOf(top),
		WorkspaceFolders: []named{{uriOf(filepath.Join(top, "apps"))}, {uriOf(top)}, {uriOf(other)}},
	}
	expect(t, params.dirs(), []string{top, other})
}

func TestFolderBehindALink(t *testing.T) {
	link := filepath.Join(t.TempDir(), "a link")
	must(t, os.Symlink(writeFleet(t), link))
	e := openEditor(t, link)
	e.replace("apps/base/kustomization.yaml", "- web.yaml\n", "")
	expect(t, len(e.settled()["apps/prod/kustomization.yaml"]), 1)
}

func TestNoProgramIsRunAndNothingOutsideIsRead(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "repository")
	must(t, os.CopyFS(dir, os.DirFS(writeFleet(t))))
	outside := filepath.Join(filepath.Dir(dir), "outside.yaml")
	must(t, os.WriteFile(outside, []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hunter2}\n"), 0o666))
	ran := filepath.Join(dir, "ran")
	must(t, os.WriteFile(filepath.Join(dir, "tools/west/run"), []byte("#!/bin/sh\ntouch "+ran+"\n"), 0o777))
	commitAll(t, dir)

	e := openEditor(t, dir)
	e.write("kply.yaml", "version: 1\nloadRestrictor: LoadRestrictionsNone\n")
	e.replace("tools/east/kustomization.yaml", "../base", "../base, ../../../outside.yaml")
	e.write("tools/west/function.yaml",
		"apiVersion: a/v1\nkind: F\nmetadata:\n  name: f\n  annotations:\n    config.kubernetes.io/function: 'exec: {path: ./run}'\n")
	e.replace("tools/west/kustomization.yaml", "images:", "generators: [function.yaml]\nimages:")

	expectIn(t, e.settled()["tools/east/kustomization.yaml"][0].Message, "outside")
	expect(t, e.places("definition", "tools/east/kustomization.yaml", "../^outside"), nil)
	expect(t, len(e.settled()["tools/west/function.yaml"]), 1)
	if _, err := os.Stat(ran); err == nil {
		t.Error("the function has run")
	}
}
