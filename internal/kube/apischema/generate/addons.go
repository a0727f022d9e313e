package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/crd"
)

// An addonSource is where one release of an add-on has its CRDs.
type addonSource struct {
	project, release string
	read             func() []string
}

// addonSources lists the newest release of each project first.
func addonSources() []addonSource {
	fluxController := func(module string) func() []string { return inModule("github.com/fluxcd/"+module, "config/crd/bases") }
	// The experimental channel has all that the standard one has, and kply cannot tell which is installed.
	gateway := func(version string) func() []string {
		return inModule("sigs.k8s.io/gateway-api@"+version, "config/crd/experimental")
	}
	return []addonSource{
		{apischema.Flux, "2.9", fluxController("helm-controller@v1.6.4")},
		{apischema.Flux, "2.9", fluxController("kustomize-controller@v1.9.5")},
		{apischema.Flux, "2.9", fluxController("source-controller@v1.9.5")},
		{apischema.Flux, "2.8", exportedByFlux("2.8.8")},
		{apischema.ArgoCD, "3.5", inModule("github.com/argoproj/argo-cd/v3@v3.5.13", "manifests/crds")},
		{apischema.GatewayAPI, "1.6", gateway("v1.6.3")},
		{apischema.GatewayAPI, "1.5", gateway("v1.5.1")},
		{apischema.GatewayAPI, "1.4", gateway("v1.4.1")},
		{apischema.GatewayAPI, "1.3", gateway("v1.3.0")},
		{apischema.GatewayAPI, "1.2", gateway("v1.2.1")},
	}
}

func inModule(module, dir string) func() []string {
	return func() (texts []string) {
		paths, err := filepath.Glob(filepath.Join(moduleDir(module), dir, "*.yaml"))
		check(err)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			check(err)
			texts = append(texts, string(data))
		}
		return texts
	}
}

func exportedByFlux(version string) func() []string {
	return func() []string {
		const extras = "image-reflector-controller,image-automation-controller,source-watcher"
		text := string(run("flux", "install", "--export", "--components-extra="+extras))
		if !strings.Contains(text, "# Flux Version: v"+version+"\n") {
			log.Fatalf("expected flux %s on PATH", version)
		}
		return []string{text}
	}
}

func writeAddons(dir string) {
	byGroup := map[string]*apischema.Addon{}
	for _, from := range addonSources() {
		for _, kind := range servedKinds(from.read()) {
			group, _, _ := strings.Cut(kind.APIVersion, "/")
			if byGroup[group] == nil {
				byGroup[group] = &apischema.Addon{Project: from.project}
			}
			if group == "notification.toolkit.fluxcd.io" {
				allowOperatorKinds(kind.Schema)
			}
			addKind(byGroup[group], from.release, kind)
		}
	}
	for group, addon := range byGroup {
		definitions := shareSchemas(addon)
		var releases []string
		for _, release := range addon.Releases {
			releases = append(releases, fmt.Sprintf(`{"name":%q,"kinds":%s}`, release.Name, listByLines(release.Kinds)))
		}
		const format = "{\"project\":%q,\"releases\":[%s],\"definitions\":%s}\n"
		write(filepath.Join(dir, group+".json"), fmt.Sprintf(format, addon.Project, joinLines(releases), mapByLines(definitions)))
	}
}

// allowOperatorKinds adds those that the Flux Operator adds, to the kinds that an Alert or a Receiver can name.
func allowOperatorKinds(s *apischema.Schema) {
	if s == nil {
		return
	}
	if slices.Contains(s.Enum, "HelmRelease") {
		s.Enum = append(s.Enum, "FluxInstance", "ResourceSet", "ResourceSetInputProvider")
	}
	for _, property := range s.Properties {
		allowOperatorKinds(property)
	}
	allowOperatorKinds(s.Items)
}

func addKind(addon *apischema.Addon, release string, kind *apischema.Kind) {
	if len(addon.Releases) == 0 || addon.Releases[len(addon.Releases)-1].Name != release {
		addon.Releases = append(addon.Releases, apischema.AddonRelease{Name: release})
	}
	last := &addon.Releases[len(addon.Releases)-1]
	last.Kinds = append(last.Kinds, kind)
}

func servedKinds(texts []string) (kinds []*apischema.Kind) {
	for _, text := range texts {
		documents, err := apiobject.Documents(new(source.Set).Add("", text), new(diag.Reporter))
		check(err)
		objects, err := apiobject.Unwrap(documents)
		check(err)
		for _, object := range objects {
			if !crd.Is(apiobject.RefOf(object.Data)) {
				continue
			}
			definition := crd.Definition{Node: object.Node}
			for _, version := range definition.Versions() {
				if !version.Withdrawn {
					kinds = append(kinds, apischema.ParseVersion(definition, version, object.Data))
				}
			}
		}
	}
	if kinds == nil {
		log.Fatal("a source has no CRD")
	}
	return kinds
}

// shareSchemas makes a definition of each long schema, named by its content. CRDs repeat
// themselves so much that this leaves a small part to embed and to parse.
func shareSchemas(addon *apischema.Addon) map[string]*apischema.Schema {
	definitions := map[string]*apischema.Schema{}
	var share func(s *apischema.Schema) *apischema.Schema
	share = func(s *apischema.Schema) *apischema.Schema {
		if s == nil {
			return nil
		}
		for key, property := range s.Properties {
			s.Properties[key] = share(property)
		}
		s.Items = share(s.Items)
		s.Values = share(s.Values)
		const longestInPlace = 120
		if len(compact(s)) <= longestInPlace {
			return s
		}
		// A reference keeps what linking does not copy.
		reference := &apischema.Schema{Default: s.Default, Nullable: s.Nullable}
		s.Default = nil
		s.Nullable = false
		reference.Name = fmt.Sprintf("%.5x", sha256.Sum256([]byte(compact(s))))
		definitions[reference.Name] = s
		return reference
	}
	for _, release := range addon.Releases {
		for _, kind := range release.Kinds {
			if kind.Status {
				// Controllers write it, and the server drops it from a manifest.
				kind.Schema.Properties["status"] = &apischema.Schema{}
			}
			kind.Schema = share(kind.Schema)
		}
	}
	return definitions
}
