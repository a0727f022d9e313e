package remote

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The lock is a stored format, described in docs/remote.md. Every later kply
// must read each version as this file does. Since unknown fields are refused, a new
// field needs a new version, written only where that field is used.

const (
	// LockName is the file that pins remotes.
	LockName = "kply.lock"
	// VendorName is the folder beside the lock that holds their content.
	VendorName = "kply_vendor"

	// lockVersion is the newest. Version 2 adds entries, and what they need.
	lockVersion = 2
	lockHeader  = "# Written by kply vendor. Commit it together with " + VendorName + "/.\n"
)

type lock struct {
	Version int `yaml:"version"`
	// Trees are the folders that were vendored, relative to the lock.
	Trees []string `yaml:"trees"`
	// Entries are the clusters that were vendored.
	Entries []listedEntry `yaml:"entries,omitempty"`
	Remotes []*pin        `yaml:"remotes"`
}

// listedEntry is where a cluster starts.
type listedEntry struct {
	// Paths are relative to the lock.
	Paths []string `yaml:"paths"`
	// Supplied tells that the user supplied more, such as variables, which the lock must not hold.
	Supplied bool `yaml:"supplied,omitempty"`
}

func (e listedEntry) name() string { return strings.Join(e.Paths, " + ") }

// identity is what a kustomization or a unit asks for, without credentials. Exactly one
// of Git, File and Chart is set.
type identity struct {
	Git          string `yaml:"git,omitempty"`
	Ref          string `yaml:"ref,omitempty"`
	NoSubmodules bool   `yaml:"noSubmodules,omitempty"`
	// Source tells the source of a unit from a remote base. Only that can have Semver in place of Ref.
	Source bool   `yaml:"source,omitempty"`
	Semver string `yaml:"semver,omitempty"`

	File string `yaml:"file,omitempty"`

	Chart   string `yaml:"chart,omitempty"`
	Repo    string `yaml:"repo,omitempty"`
	Version string `yaml:"version,omitempty"`
	Devel   bool   `yaml:"devel,omitempty"`

	// QuerySHA256 stands for the query of File or Repo, which may hold a token.
	QuerySHA256 string `yaml:"querySHA256,omitempty"`
}

// pin is what an identity resolved to.
type pin struct {
	identity `yaml:",inline"`

	Tag          string `yaml:"tag,omitempty"`
	Commit       string `yaml:"commit,omitempty"`
	ChartVersion string `yaml:"chartVersion,omitempty"`
	// Paths are the folders of a repository that can be built from Files. Of a
	// Source, Files and Links have all that the repository has at or under them.
	Paths []string `yaml:"paths,omitempty"`
	// KeptFor names the Supplied entries that use it, and unlisted clusters that it was spared for.
	KeptFor []string `yaml:"keptFor,omitempty"`
	// Folder is the name of the content in the vendor folder.
	Folder string `yaml:"folder"`
	// Files maps each path to the SHA-256 of its bytes.
	Files map[string]string `yaml:"files"`
	// Links maps each symbolic link to its target. Links are not stored as files.
	Links map[string]string `yaml:"links,omitempty"`
}

func (id identity) String() string {
	switch {
	case id.Git != "" && id.Ref+id.Semver != "":
		return id.Git + "?ref=" + id.Ref + id.Semver
	case id.Chart != "":
		return "chart " + strings.TrimSpace(id.Chart+" "+id.Version) + " from " + id.Repo
	}
	return cmp.Or(id.Git, id.File)
}

// key tells identities apart, and orders them.
func (id identity) key() string {
	key := fmt.Sprintf("%q %q %q %q %q %q %q %t %t",
		id.Chart, id.Repo, id.Version, id.File, id.Git, id.Ref, id.QuerySHA256, id.NoSubmodules, id.Devel)
	// The names of the folders of version 1 are made from its keys.
	if id.Source {
		key += fmt.Sprintf(" source %q", id.Semver)
	}
	return key
}

// oldestVersion returns the first version that can hold l.
func (l *lock) oldestVersion() int {
	isNew := func(p *pin) bool { return p.Source || p.Semver != "" || p.Tag != "" || p.KeptFor != nil }
	if l.Entries != nil || slices.ContainsFunc(l.Remotes, isNew) {
		return 2
	}
	return 1
}

func (l *lock) find(id identity) *pin {
	for _, p := range l.Remotes {
		if p.identity == id {
			return p
		}
	}
	return nil
}

func parseLock(data []byte) (*lock, error) {
	// The version comes first: a newer lock may differ in every other way.
	var head struct{ Version int }
	if err := yaml.Unmarshal(data, &head); err != nil {
		return nil, malformed(err)
	}
	switch {
	case head.Version > lockVersion:
		return nil, fmt.Errorf("it has version %d, and this kply reads up to version %d: upgrade kply", head.Version, lockVersion)
	case head.Version < 1:
		return nil, errors.New("it has no version")
	}
	var l lock
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&l); err != nil {
		return nil, malformed(err)
	}
	return &l, l.validate()
}

// malformed words a decoder's error without the Go types that it names.
func malformed(err error) error {
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		line, _, _ := strings.Cut(mismatch.Errors[0], ":")
		return fmt.Errorf("%s: unexpected key or value", line)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
}

// validate makes sure that nothing in l can lead outside the lock's folder or
// become a flag.
func (l *lock) validate() error {
	for _, tree := range l.Trees {
		if !isInside(tree) {
			return fmt.Errorf("tree %q is not inside the lock's folder", tree)
		}
	}
	for _, entry := range l.Entries {
		if len(entry.Paths) == 0 || slices.ContainsFunc(entry.Paths, func(path string) bool { return !isInside(path) }) {
			return fmt.Errorf("entry %q is not inside the lock's folder", entry.name())
		}
	}
	for _, p := range l.Remotes {
		if p == nil {
			return errors.New("it has an empty remote")
		}
		if err := p.validate(); err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(p.String(), "a remote"), err)
		}
		if l.find(p.identity) != p {
			return fmt.Errorf("%s is listed twice", p)
		}
	}
	if needed := l.oldestVersion(); needed > l.Version {
		return fmt.Errorf("it has version %d, and keys of version %d", l.Version, needed)
	}
	return nil
}

func (p *pin) validate() error {
	kinds := slices.DeleteFunc([]string{p.Git, p.File, p.Chart}, func(s string) bool { return s == "" })
	switch {
	case len(kinds) != 1:
		return errors.New("expected one of git, file and chart")
	case p.Git != "" && !isCommit(p.Commit):
		return errors.New("expected a full commit id")
	case !isInside(p.Folder) || strings.HasPrefix(p.Folder, ".") || strings.Contains(p.Folder, "/"):
		return fmt.Errorf("folder %q is not a plain name", p.Folder)
	}
	for _, name := range slices.Concat(p.Paths, slices.Collect(maps.Keys(p.Files)), slices.Collect(maps.Keys(p.Links))) {
		if !isInside(name) {
			return fmt.Errorf("path %q is not inside its folder", name)
		}
	}
	return nil
}

// isInside reports whether a slash-separated path is clean and stays in its folder.
func isInside(name string) bool {
	return fs.ValidPath(name) && filepath.IsLocal(filepath.FromSlash(name))
}

func isCommit(ref string) bool {
	_, err := hex.DecodeString(ref)
	return err == nil && (len(ref) == 40 || len(ref) == 64)
}

// encode sorts l, so that equal locks are equal files.
func (l *lock) encode() ([]byte, error) {
	l.Version = l.oldestVersion()
	slices.Sort(l.Trees)
	slices.SortFunc(l.Entries, func(a, b listedEntry) int { return slices.Compare(a.Paths, b.Paths) })
	slices.SortFunc(l.Remotes, func(a, b *pin) int { return strings.Compare(a.key(), b.key()) })
	text := bytes.NewBufferString(lockHeader)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(l), encoder.Close()); err != nil {
		return nil, err
	}
	return text.Bytes(), nil
}
