package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
)

// Metadata is what a Chart.yaml says. Templates see its fields under these names, and in this order.
type Metadata struct {
	Name         string            `json:"name,omitempty"`
	Home         string            `json:"home,omitempty"`
	Sources      []string          `json:"sources,omitempty"`
	Version      string            `json:"version,omitempty"`
	Description  string            `json:"description,omitempty"`
	Keywords     []string          `json:"keywords,omitempty"`
	Maintainers  []*Maintainer     `json:"maintainers,omitempty"`
	Icon         string            `json:"icon,omitempty"`
	APIVersion   string            `json:"apiVersion,omitempty"`
	Condition    string            `json:"condition,omitempty"`
	Tags         string            `json:"tags,omitempty"`
	AppVersion   string            `json:"appVersion,omitempty"`
	Deprecated   bool              `json:"deprecated,omitempty"`
	Annotations  map[string]string `json:"annotations,omitempty"`
	KubeVersion  string            `json:"kubeVersion,omitempty"`
	Dependencies []*Dependency     `json:"dependencies,omitempty"`
	Type         string            `json:"type,omitempty"`
}

// Maintainer is an entry of a chart's list of them.
type Maintainer struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
	URL   string `json:"url,omitempty"`
}

// Dependency is an entry of a chart's list of them.
type Dependency struct {
	Name         string   `json:"name"`
	Version      string   `json:"version,omitempty"`
	Repository   string   `json:"repository"`
	Condition    string   `json:"condition,omitempty"`
	Tags         []string `json:"tags,omitempty"`
	Enabled      bool     `json:"enabled,omitempty"`
	ImportValues []any    `json:"import-values,omitempty"`
	Alias        string   `json:"alias,omitempty"`
}

// Accepts reports whether a chart has the name that d asks for, and a version in its range.
// One of another version is rendered all the same, but without the alias of d.
func (d *Dependency) Accepts(chart Metadata) bool {
	return d.Name == chart.Name && isInRange(chart.Version, d.Version)
}

func isInRange(version, constraint string) bool {
	parsed, versionErr := semver.NewVersion(version)
	allowed, constraintErr := semver.NewConstraint(constraint)
	return versionErr == nil && constraintErr == nil && allowed.Check(parsed)
}

func (m *Metadata) isLibrary() bool { return m.Type == "library" }

// tidy makes each text one line of printable characters, as templates get it.
func (m *Metadata) tidy() {
	texts := []*string{&m.Name, &m.Description, &m.Home, &m.Icon, &m.Condition, &m.Tags, &m.AppVersion, &m.KubeVersion}
	lists := [][]string{m.Sources, m.Keywords}
	for _, each := range m.Maintainers {
		if each != nil {
			texts = append(texts, &each.Name, &each.Email, &each.URL)
		}
	}
	for _, each := range m.Dependencies {
		if each != nil {
			texts = append(texts, &each.Name, &each.Version, &each.Repository, &each.Condition)
			lists = append(lists, each.Tags)
		}
	}
	for _, list := range lists {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for _, text := range texts {
		*text = strings.Map(printable, *text)
	}
}

func printable(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsPrint(r):
		return r
	}
	return -1
}

// check refuses what Helm does, and tells under which key.
func (m *Metadata) check(helm Version, isTop bool) (key string, err error) {
	_, versionErr := semver.NewVersion(m.Version)
	switch {
	case m.Name == "":
		return "name", errors.New("the chart has no name")
	case m.Name != path.Base(m.Name), helm >= Helm4 && (m.Name == "." || m.Name == ".."):
		return "name", errors.New("the name of a chart cannot be a path")
	case helm >= Helm4 && isTop && m.APIVersion != "v1" && m.APIVersion != "v2":
		return "apiVersion", fmt.Errorf("expected the apiVersion v1 or v2, found %q", m.APIVersion)
	case versionErr != nil:
		return "version", fmt.Errorf("expected a version such as 1.2.3, found %q", m.Version)
	case m.Type != "" && m.Type != "application" && !m.isLibrary():
		return "type", fmt.Errorf("expected the type application or library, found %q", m.Type)
	}
	for _, each := range m.Maintainers {
		if each == nil {
			return "maintainers", errors.New("a maintainer is empty")
		}
	}
	return "dependencies", checkDependencies(m.Dependencies)
}

func checkDependencies(dependencies []*Dependency) error {
	seen := map[string]bool{}
	for _, d := range dependencies {
		if d == nil {
			return errors.New("a dependency is empty")
		}
		if strings.ContainsFunc(d.Alias, func(r rune) bool { return !isWordCharacter(r) && r != '-' }) {
			return fmt.Errorf("the alias of the dependency %s may have only letters, digits, - and _", d.Name)
		}
		name := cmp.Or(d.Alias, d.Name)
		if seen[name] {
			return fmt.Errorf("two dependencies have the name or alias %s", name)
		}
		seen[name] = true
	}
	return nil
}

func isWordCharacter(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
}
