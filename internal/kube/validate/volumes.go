package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/kply/kply/internal/support/diag"
)

// podVolumes checks that each mount has a volume.
func podVolumes(spec *field) {
	volumes := spec.get("volumes")
	names := volumes.each("name")
	unique(names)
	lists := []*field{volumes}
	if spec.kind.Kind == "StatefulSet" {
		claims := spec.root().get("spec", "volumeClaimTemplates")
		lists = append(lists, claims)
		for _, metadata := range claims.each("metadata") {
			names = append(names, metadata.get("name"))
		}
	}
	known := map[string]bool{}
	for _, name := range names {
		known[name.text()] = true
	}
	var dangling []*field
	for _, container := range containersOf(spec) {
		mounted := slices.Concat(container.get("volumeMounts").each("name"), container.get("volumeDevices").each("name"))
		dangling = append(dangling, slices.DeleteFunc(mounted, func(name *field) bool { return known[name.text()] })...)
	}
	if len(dangling) > 0 && slices.ContainsFunc(append(names, lists...), (*field).isPending) {
		spec.skip(pendingValue)
	} else if !slices.ContainsFunc(append(names, lists...), (*field).isClosed) {
		for _, name := range dangling {
			name.fail("the pod has no such volume").
				Suggest(func() string { return diag.DidYouMean(name.text(), slices.Collect(maps.Keys(known))) })
		}
	}
}

func volumeMount(f *field) {
	f.require("name", "mountPath")
	f.atMostOne("subPath", "subPathExpr")
	f.get("subPath").follows(relativePath)
	f.get("subPathExpr").follows(relativePath)
	recursive, readOnly := f.get("recursiveReadOnly"), f.get("readOnly")
	recursive.oneOf("Disabled", "IfPossible", "Enabled")
	if recursive.isNot("Disabled") && readOnly.value != true && !readOnly.inDoubt() {
		recursive.forbid("unless readOnly is true")
	}
}

func volume(f *field) {
	if isReplacedByClaim(f) {
		return
	}
	f.require("name")
	f.get("name").follows(dnsLabel)
	f.atMostOne(f.keysBut("name")...)
	for _, source := range f.pick(f.keysBut("name")...) {
		if source.value == nil {
			continue
		}
		fileMode(source.get("defaultMode"))
		switch source.key {
		case "configMap":
			source.require("name")
		case "secret":
			source.require("secretName")
		case "persistentVolumeClaim":
			source.require("claimName")
		case "csi":
			source.get("driver").follows(driverName)
		case "projected":
			projectedPaths(source.get("sources"))
		case "ephemeral":
			source.require("volumeClaimTemplate")
			source.get("volumeClaimTemplate", "metadata", "name").forbid("here: the claim is named after the pod and the volume")
		case "emptyDir":
			source.get("sizeLimit").notNegativeQuantity()
		}
	}
}

// isReplacedByClaim reports whether a StatefulSet has a claim template of the volume's name, which takes its place.
func isReplacedByClaim(volume *field) bool {
	if volume.kind.Kind != "StatefulSet" {
		return false
	}
	return slices.ContainsFunc(volume.root().get("spec", "volumeClaimTemplates").each("metadata"), func(metadata *field) bool {
		return metadata.get("name").is(volume.get("name").text())
	})
}

func fileMode(f *field) {
	f.between(0, 0o777).Hint("a mode in octal starts with 0, as in 0644")
}

func projection(f *field) {
	f.atMostOne(f.keysBut()...)
	for _, source := range f.pick("configMap", "secret") {
		if source.isSet() {
			source.require("name")
		}
	}
	if token := f.get("serviceAccountToken"); token.isSet() {
		token.get("path").follows(relativePath)
		token.get("expirationSeconds").between(600, 1<<32)
	}
}

// projectedPaths checks that no two items of a projected volume make the same file.
func projectedPaths(sources *field) {
	var paths []*field
	for _, source := range sources.items() {
		for _, files := range source.pick("configMap", "secret", "downwardAPI") {
			paths = append(paths, files.get("items").each("path")...)
		}
	}
	unique(paths)
}

func keyToPath(f *field) {
	f.require("key")
	projectedFile(f)
}

func downwardFile(f *field) {
	projectedFile(f)
	f.exactlyOne("fieldRef", "resourceFieldRef")
	podField(f.get("fieldRef"), "metadata.labels", "metadata.annotations")
	if ref := f.get("resourceFieldRef"); ref.isSet() {
		ref.require("containerName")
	}
}

func projectedFile(f *field) {
	f.require("path")
	f.get("path").follows(relativePath)
	if strings.HasPrefix(f.get("path").text(), "..") {
		f.get("path").expected("a path that does not start with ..")
	}
	fileMode(f.get("mode"))
}

func hostPath(f *field) {
	f.require("path")
	f.get("path").follows(descendingPath)
}

func nfs(f *field) {
	f.require("server", "path")
	f.get("path").follows(absolutePath)
}
