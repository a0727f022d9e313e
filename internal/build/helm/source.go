package helm

import (
	"hash/maphash"
	"maps"
	"strconv"
	"strings"

	"github.com/kply/kply/internal/helm/chartfiles"
	"github.com/kply/kply/internal/helm/values"
)

// Source is a chart that has been read, with its dependencies.
type Source struct {
	// Files must not be written.
	Files chartfiles.Files
	// Version and Defaults, if set, take the place of the chart's own version and values.
	Version  string
	Defaults values.Map

	// names holds what messages call each of the Files.
	names map[string]string
	// sum identifies the Files and their names among all that one Renderer meets.
	sum uint64
}

// NewSource takes the files of a chart, and a function that tells what messages call each.
func (r *Renderer) NewSource(files chartfiles.Files, name func(path string) string) Source {
	s := Source{Files: files, names: make(map[string]string, len(files))}
	for path, data := range files {
		s.names[path] = name(path)
		s.sum += maphash.Comparable(r.seed, summed{path, s.names[path], maphash.Bytes(r.seed, data)})
	}
	return s
}

type summed struct {
	path, name string
	content    uint64
}

// Name returns what messages call a path in the chart, which may lie in the archive of a subchart.
func (s Source) Name(file string) string {
	if name, known := s.names[file]; known {
		return name
	}
	if archive, inside, isPacked := strings.Cut(file, ".tgz/"); isPacked && s.names[archive+".tgz"] != "" {
		return s.names[archive+".tgz"] + "/" + inside
	}
	return strings.TrimSuffix(s.names[chartfiles.Metadata], chartfiles.Metadata) + file
}

// Assemble returns a chart without some of its files, and with other charts as folders of its folder charts.
func (r *Renderer) Assemble(chart Source, dropped []string, subcharts []Source) Source {
	whole := Source{Files: maps.Clone(chart.Files), names: maps.Clone(chart.names), sum: chart.sum}
	for _, path := range dropped {
		delete(whole.Files, path)
		whole.sum += maphash.String(r.seed, path)
	}
	for i, subchart := range subcharts {
		dir := "charts/dependency-" + strconv.Itoa(i) + "/"
		for path, data := range subchart.Files {
			whole.Files[dir+path] = data
			whole.names[dir+path] = subchart.names[path]
		}
		whole.sum += maphash.Comparable(r.seed, summed{path: dir, content: subchart.sum})
	}
	return whole
}
