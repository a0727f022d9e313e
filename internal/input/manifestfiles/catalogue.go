package manifestfiles

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/objectid"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Schemas is what the paths of --schema hold: files of CRDs and OpenAPI documents, which are read at once, and
// a catalogue of JSON Schemas. A catalogue may have thousands, so each is opened only when its kind is met.
type Schemas struct {
	Files []File

	reader Reader
	// catalogue holds the JSON Schemas by GROUP/NAME, or by NAME if their folder is no API group.
	catalogue map[string]listedFile
}

type listedFile struct {
	files *snapshot.Snapshot
	path  string
}

// Add takes the file at a path, or those of the folder there to any depth.
func (s *Schemas) Add(files *snapshot.Snapshot, path string) error {
	s.reader.Recursive = true
	paths, err := s.reader.expand(files, path)
	if err != nil {
		return err
	}
	isCatalogue := s.findCatalogueFolders(files, paths)
	hasCatalogue := slices.Contains(slices.Collect(maps.Values(isCatalogue)), true)
	hasGroupFolders := slices.ContainsFunc(paths, func(each string) bool {
		return isCatalogue[filepath.Dir(each)] && listedFile{files, each}.group() != ""
	})
	for _, each := range paths {
		if isCatalogue[filepath.Dir(each)] && filepath.Ext(each) == ".json" {
			// Where groups are told apart, a file that names none would stand for the kinds of all others.
			if listed := (listedFile{files, each}); !hasGroupFolders || listed.namesGroup() {
				s.list(listed)
			}
			continue
		}
		file, err := s.reader.readFile(files, each)
		if err != nil {
			return err
		}
		// Beside a catalogue lie its index and the settings of its tools, which need not even be YAML.
		if !hasCatalogue || mayHoldSchemas(file.Data) {
			s.Files = append(s.Files, file)
		}
	}
	return nil
}

func mayHoldSchemas(data []byte) bool {
	text, err := yamlread.Decode(new(source.Set), "", slices.Clone(data))
	return err != nil || strings.Contains(text.Text, "openAPIV3Schema") || strings.Contains(text.Text, "x-kubernetes-group-version-kind")
}

// findCatalogueFolders goes by a folder's name, or else by the first of its files that is named for a kind.
func (s *Schemas) findCatalogueFolders(files *snapshot.Snapshot, paths []string) map[string]bool {
	isCatalogue := map[string]bool{}
	for _, path := range paths {
		file := listedFile{files, path}
		if _, isSettled := isCatalogue[filepath.Dir(path)]; !isSettled && file.isNamedForKind() {
			isCatalogue[filepath.Dir(path)] = file.group() != "" || s.isJSONSchema(file)
		}
	}
	return isCatalogue
}

func (s *Schemas) isJSONSchema(file listedFile) bool {
	document, err := s.open(file)
	has := func(key string) bool { return document.Data[key] != nil }
	isCRDOrOpenAPI := has("kind") || has("definitions") || has("components")
	return err != nil || has("properties") || has("$ref") || !isCRDOrOpenAPI
}

// list adds a file to the catalogue. Of two with one name, the first counts.
func (s *Schemas) list(file listedFile) {
	if s.catalogue == nil {
		s.catalogue = map[string]listedFile{}
	}
	key := strings.TrimPrefix(file.group()+"/"+file.name(), "/")
	if _, isTaken := s.catalogue[key]; !isTaken {
		s.catalogue[key] = file
	}
}

func (f listedFile) name() string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(f.path), ".json"))
}

// isNamedForKind is true of a JSON file whose name ends in an API version, as in buoy_v1beta1.json.
func (f listedFile) isNamedForKind() bool {
	name := f.name()
	end := strings.LastIndexAny(name, "_-")
	return filepath.Ext(f.path) == ".json" && end > 0 && startsAsVersion(name[end+1:])
}

// group returns the name of the file's folder, if that could be an API group.
func (f listedFile) group() string {
	folder := filepath.Base(filepath.Dir(f.files.Abs(f.path)))
	if strings.Index(folder, ".") <= 0 || startsAsVersion(folder) {
		return ""
	}
	return folder
}

func (f listedFile) namesGroup() bool {
	return f.group() != "" || strings.IndexAny(f.name(), "_-") != strings.LastIndexAny(f.name(), "_-")
}

func startsAsVersion(text string) bool {
	return len(text) > 1 && text[0] == 'v' && '0' <= text[1] && text[1] <= '9'
}

// Names returns those of all files, read or not.
func (s *Schemas) Names() (names []string) {
	for _, file := range s.Files {
		names = append(names, file.Name)
	}
	for _, listed := range s.catalogue {
		names = append(names, listed.path)
	}
	return names
}

// HasCatalogue reports whether there are any JSON Schemas.
func (s *Schemas) HasCatalogue() bool { return s.catalogue != nil }

// Find opens the JSON Schema of an object's kind. It returns the zero Object if there is none. It is not safe for concurrent use.
func (s *Schemas) Find(ref objectid.Ref) (apiobject.Object, error) {
	kind := strings.ToLower(ref.Kind)
	group := ref.Group()
	version := objectid.Version(ref.APIVersion)
	shortGroup, _, _ := strings.Cut(group, ".")
	// These are the names that kubeconform's converter can give, the most exact first.
	for _, name := range []string{
		kind + "_" + group + "_" + version, group + "_" + kind + "_" + version,
		kind + "-" + group + "-" + version, kind + "-" + shortGroup + "-" + version, kind + "_" + shortGroup + "_" + version,
		kind + "_" + version,
	} {
		if file, isListed := s.lookUp(group, name); isListed {
			return s.open(file)
		}
	}
	return apiobject.Object{}, nil
}

func (s *Schemas) lookUp(group, name string) (listedFile, bool) {
	file, isListed := s.catalogue[group+"/"+name]
	if !isListed {
		file, isListed = s.catalogue[name]
	}
	return file, isListed
}

func (s *Schemas) open(listed listedFile) (apiobject.Object, error) {
	file, err := s.reader.readFile(listed.files, listed.path)
	if err != nil {
		return apiobject.Object{}, err
	}
	texts := new(source.Set)
	documents, err := SchemaDocuments([]File{file}, texts, new(diag.Reporter).Spending(s.reader.Budget()))
	objects, unwrapping := apiobject.Unwrap(documents)
	if faults := diag.Of(diag.Resolve(texts, errors.Join(err, unwrapping))); faults != nil {
		return apiobject.Object{}, fmt.Errorf("%s: %s", faults[0].Location, faults[0].Message)
	}
	if len(objects) != 1 {
		return apiobject.Object{}, fmt.Errorf("%s does not hold one JSON Schema", file.Name)
	}
	return objects[0], nil
}
