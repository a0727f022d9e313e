package edit

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

const buildMetadata = "buildMetadata"

// BuildMetadataOptions returns what buildMetadata may list.
func BuildMetadataOptions() []string {
	return []string{"originAnnotations", "transformerAnnotations", "managedByLabel"}
}

// AddBuildMetadata adds the options of a comma-separated list.
func (f *File) AddBuildMetadata(list string) error {
	options, err := parseOptions(list)
	for _, option := range options {
		if listed := itemsByKey(f.root, valueOf, buildMetadata)[option]; listed != nil {
			return diag.Errorf(source.Of(listed), "%s is already listed", option)
		}
		f.root = withTexts(f.root, buildMetadata, option)
	}
	return err
}

// SetBuildMetadata replaces the options by those of a comma-separated list.
func (f *File) SetBuildMetadata(list string) error {
	options, err := parseOptions(list)
	var items []*yaml.Node
	for _, option := range options {
		items = append(items, cmp.Or(itemsByKey(f.root, valueOf, buildMetadata)[option], newText(option)))
	}
	f.root = withItems(f.root, buildMetadata, items)
	return err
}

// RemoveBuildMetadata removes the options of a comma-separated list, if they are there.
func (f *File) RemoveBuildMetadata(list string) error {
	options, err := parseOptions(list)
	f.root = withoutItems(f.root, buildMetadata, func(item *yaml.Node) bool { return slices.Contains(options, node.Text(item)) })
	return err
}

func parseOptions(list string) ([]string, error) {
	options := strings.Split(list, ",")
	known := BuildMetadataOptions()
	for _, option := range options {
		if !slices.Contains(known, option) {
			return nil, diag.Errorf(source.Pos{}, "expected one of %s, found %q", strings.Join(known, ", "), option).
				Hint(diag.DidYouMean(option, known))
		}
	}
	return options, nil
}
