package loader

import (
	"bytes"
	"slices"

	"github.com/kply/kply/internal/input/manifest"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
	"github.com/kply/kply/resource"
)

// Parse returns the objects in YAML or JSON, as a build reads a file under
// resources. The name is only for errors, which are of type *kply.Error and give
// it with a line and column. Text that a build would skip with a warning is an
// error here.
func Parse(name string, data []byte) ([]*resource.Resource, error) {
	var files source.Set
	f, err := yamlread.Decode(&files, name, bytes.Clone(data))
	if err != nil {
		return nil, diag.Resolve(&files, err)
	}
	var rep diag.Reporter
	objects, err := manifest.Read(f, &rep)
	harmless := slices.DeleteFunc(rep.Codes(), func(code diag.Code) bool { return code == diag.ExtraDocument })
	if _, err := rep.Conclude(&files, diag.Policy{Strict: true, Ignore: harmless}, diag.At(f.Pos(0, 0), err)); err != nil {
		return nil, err
	}
	return objects, nil
}
