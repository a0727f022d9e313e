package transformers

// The forms for programs: each takes plain values, and does what one field of a
// kustomization does with the default field specs.

import (
	"errors"
	"maps"
	"slices"

	"github.com/kply/kply/internal/kustomize/fieldspec"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/resmap"
)

// AddPrefix puts text before the name of each object, as namePrefix does.
func AddPrefix(prefix string) Transformer {
	return renaming(func(m *resmap.ResMap) error {
		return Prefix(textAt(m.Program, prefix), fieldspec.Defaults().NamePrefix)(m)
	})
}

// AddSuffix puts text after the name of each object, as nameSuffix does.
func AddSuffix(suffix string) Transformer {
	return renaming(func(m *resmap.ResMap) error {
		return Suffix(textAt(m.Program, suffix), fieldspec.Defaults().NameSuffix)(m)
	})
}

// SetNamespace moves the objects to a namespace, as the field namespace does.
func SetNamespace(namespace string) Transformer {
	return renaming(func(m *resmap.ResMap) error {
		move, err := Namespace(textAt(m.Program, namespace), settings.NamespaceOptions{}, fieldspec.Defaults().Namespace)
		if err != nil {
			return err
		}
		return move(m)
	})
}

// LabelScope is a place for labels beyond an object's own metadata.
type LabelScope int

const (
	// IncludeTemplates reaches the templates of pods and jobs.
	IncludeTemplates LabelScope = iota + 1
	// IncludeSelectors reaches templates and selectors, as commonLabels does.
	IncludeSelectors
)

// AddLabels sets labels on each object, as an entry of labels does.
func AddLabels(labels map[string]string, scopes ...LabelScope) Transformer {
	labels = maps.Clone(labels)
	entry := settings.Labels{
		IncludeTemplates: slices.Contains(scopes, IncludeTemplates),
		IncludeSelectors: slices.Contains(scopes, IncludeSelectors),
	}
	return func(m *resmap.ResMap) error {
		specs, err := fieldspec.OfLabels(entry, fieldspec.Defaults())
		if err != nil {
			return err
		}
		return Labels(pairsAt(m.Program, labels), specs)(m)
	}
}

// AddAnnotations sets annotations on each object and its templates, as commonAnnotations does.
func AddAnnotations(annotations map[string]string) Transformer {
	annotations = maps.Clone(annotations)
	return func(m *resmap.ResMap) error {
		return Annotations(pairsAt(m.Program, annotations), fieldspec.Defaults().CommonAnnotations)(m)
	}
}

// Image is an entry of images. Name picks the images, and each other field that
// is not empty replaces a part of them.
type Image struct{ Name, NewName, NewTag, Digest string }

// SetImage changes the image of containers, as an entry of images does. It warns if none has it.
func SetImage(image Image) Transformer {
	return func(m *resmap.ResMap) error {
		if image.Name == "" {
			return errors.New("an image to set needs a Name")
		}
		at := m.Program
		entry := settings.Image{
			At:      at,
			Name:    textAt(at, image.Name),
			NewName: textAt(at, image.NewName),
			NewTag:  textAt(at, image.NewTag),
			Digest:  textAt(at, image.Digest),
		}
		return Images([]settings.Image{entry}, fieldspec.Defaults().Images)(m)
	}
}

// SetReplicas sets the count of the workloads that have or had a name, as an
// entry of replicas does. If there is none, the error is ErrNoTarget.
func SetReplicas(name string, count int) Transformer {
	return func(m *resmap.ResMap) error {
		entry := settings.Replicas{At: m.Program, Name: textAt(m.Program, name), Count: settings.Int{Value: int64(count), At: m.Program}}
		return Replicas(entry, fieldspec.Defaults().Replicas)(m)
	}
}

func textAt(at source.Pos, text string) settings.Text {
	if text == "" {
		return settings.Text{}
	}
	return settings.Text{Value: text, At: at}
}

func pairsAt(at source.Pos, values map[string]string) settings.Pairs {
	var pairs settings.Pairs
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, settings.Pair{Key: settings.Text{Value: key, At: at}, Value: settings.Text{Value: values[key], At: at}})
	}
	return pairs
}
