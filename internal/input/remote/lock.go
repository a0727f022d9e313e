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
// must read version 1 as this file does. Since unknown fields are refused, a new
// field needs a new version, written only where that field is used.

const (
	// LockName is the file that pins remotes.
	LockName = "kply.lock"
	// VendorName is the folder beside the lock that holds their content.
	VendorName = "kply_vendor"

	lockVersion = 1
	lockHeader  = "# Written by kply vendor. Commit it together with " + VendorName + "/.\n"
)

type lock struct {
	Version int `yaml:"version"`
	// Trees are the folders that were vendored, relative to the lock.
	Trees   []string `yaml:"trees"`
	Remotes []*pin   `yaml:"remotes"`
}

// identity is what a kustomization asks for, without credentials. Exactly one
// of Git, File and Chart is set.
type identity struct {
	Git          string `yaml:"git,omitempty"`
	Ref          string `yaml:"ref,omitempty"`
	NoSubmodules bool   `yaml:"noSubmodules,omitempty"`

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

	Commit       string `yaml:"commit,omitempty"`
	ChartVersion string `yaml:"chartVersion,omitempty"`
	// Paths are the folders of a repository that can be built from Files.
	Paths []string `yaml:"paths,omitempty"`
	// Folder is the name of the content in the vendor folder.
	Folder string `yaml:"folder"`
	// Files maps each path to the SHA-256 of its bytes.
	Files map[string]string `yaml:"files"`
	// Links maps each symbolic link to its target. Links are not stored as files.
	Links map[string]string `yaml:"links,omitempty"`
}

func (id identity) String() string {
	switch {
	case id.Git != "" && id.Ref != "":
		return id.Git + "?ref=" + id.Ref
	case id.Chart != "":
		return "chart " + strings.TrimSpace(id.Chart+" "+id.Version) + " from " + id.Repo
	}
	return cmp.Or(id.Git, id.File)
}

// key tells identities apart, and orders them.
func (id identity) key() string {
	return fmt.Sprintf("%q %q %q %q %q %q %q %t %t",
		id.Chart, id.Repo, id.Version, id.File, id.Git, id.Ref, id.QuerySHA256, id.NoSubmodules, id.Devel)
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
	slices.Sort(l.Trees)
	slices.SortFunc(l.Remotes, func(a, b *pin) int { return strings.Compare(a.key(), b.key()) })
	text := bytes.NewBufferString(lockHeader)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(l), encoder.Close()); err != nil {
		return nil, err
	}
	return text.Bytes(), nil
}
