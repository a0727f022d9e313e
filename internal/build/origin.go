package build

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/resmap"
	"github.com/kply/kply/resource"
)

const transformationsKey = "alpha.config.kubernetes.io/transformations"

// maxAnnotations is how many bytes of annotations an API server takes.
const maxAnnotations = 256 << 10

// metadata is what the root's buildMetadata asks for.
type metadata struct {
	// on is set by any option. Origins are then tracked, and removed at the end unless asked for.
	on                       bool
	origins, transformations bool
}

func metadataOf(k *settings.Kustomization) metadata {
	return metadata{len(k.BuildMetadata) > 0, k.Wants("originAnnotations"), k.Wants("transformerAnnotations")}
}

// origin is a file, or the configuration of a generator or transformer, as the annotations spell it.
type origin struct {
	Path         string `yaml:"path,omitempty"`
	Repo         string `yaml:"repo,omitempty"`
	Ref          string `yaml:"ref,omitempty"`
	ConfiguredIn string `yaml:"configuredIn,omitempty"`
	ConfiguredBy plugin `yaml:"configuredBy,omitempty"`
}

type plugin struct {
	APIVersion string `yaml:"apiVersion,omitempty"`
	Kind       string `yaml:"kind,omitempty"`
	Name       string `yaml:"name,omitempty"`
	Namespace  string `yaml:"namespace,omitempty"`
}

// topOfRepository is the path that kustomize gives a URL without a folder: its placeholder for the clone.
const topOfRepository = "notCloned"

// joined returns the origin of what an entry names.
func (o origin) joined(entry string) origin {
	if repo, ok := remoteurl.ParseRepo(entry); ok {
		return origin{Repo: repo.CloneURL, Ref: repo.Ref, Path: cmp.Or(path.Clean("/" + repo.Path)[1:], topOfRepository)}
	}
	o.Path = path.Join(o.Path, entry)
	return o
}

// builtinOrigin returns the origin of what a field of the kustomization does, or nil if none is tracked.
func (l *loaded) builtinOrigin(kind string) *origin {
	if !l.inherited.metadata.on {
		return nil
	}
	file := l.inherited.origin.joined(l.fileName)
	return &origin{Repo: file.Repo, Ref: file.Ref, ConfiguredIn: file.Path, ConfiguredBy: plugin{APIVersion: "builtin", Kind: kind}}
}

// pluginOrigin returns the origin of what a plugin does, or nil if its configuration has none.
func pluginOrigin(config *resource.Resource) *origin {
	var file origin
	if text := annotation(config, resmap.OriginKey); text == "" || yaml.Unmarshal([]byte(text), &file) != nil {
		return nil
	}
	return &origin{Repo: file.Repo, Ref: file.Ref, ConfiguredIn: file.Path, ConfiguredBy: plugin(config.Id())}
}

// readFrom marks objects as coming from the file that an entry names.
func (l *loaded) readFrom(entry settings.Text, objects []*resource.Resource) []*resource.Resource {
	if !l.inherited.metadata.on {
		return objects
	}
	text := encodeOrigins(l.inherited.origin.joined(entry.Value))
	marked := make([]*resource.Resource, len(objects))
	for i, r := range objects {
		marked[i] = r.WithNode(node.WithPath(r.Outline(), node.String(entry.At, text), "metadata", "annotations", resmap.OriginKey))
	}
	return marked
}

// madeBy gives an object that has no origin yet that of its generator, which may be nil.
func madeBy(r *resource.Resource, o *origin, at source.Pos) *resource.Resource {
	if o == nil || annotation(r, resmap.OriginKey) != "" {
		return r
	}
	return r.WithAnnotation(at, resmap.OriginKey, encodeOrigins(*o))
}

// stamp records a transformer on every object, whether it changed or not.
func (j *job) stamp(o *origin) {
	step := resource.Step{Action: "buildMetadata", At: j.loaded.k.At}
	item := encodeOrigins([]origin{*o})
	for slot, r := range j.objects.All() {
		if annotation(r, resmap.OriginKey) == "" {
			j.objects.Set(slot, step, madeBy(r, o, step.At))
		} else {
			j.objects.Set(slot, step, r.WithAnnotation(step.At, transformationsKey, asBlockList(annotation(r, transformationsKey))+item))
		}
	}
}

// asBlockList returns a list of origins in a form to which an item can be added.
// Only an annotation that came with the object can have another.
func asBlockList(text string) string {
	if text == "" || strings.HasPrefix(text, "- ") && strings.HasSuffix(text, "\n") {
		return text
	}
	var origins []origin
	if len(text) > maxAnnotations || yaml.Unmarshal([]byte(text), &origins) != nil {
		return text + "\n"
	}
	if len(origins) == 0 {
		return ""
	}
	return encodeOrigins(origins)
}

func encodeOrigins[T origin | []origin](value T) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(value) // Strings always encode.
	_ = encoder.Close()
	return text.String()
}

func annotation(r *resource.Resource, key string) string {
	return node.Text(r.Outline(), "metadata", "annotations", key)
}
