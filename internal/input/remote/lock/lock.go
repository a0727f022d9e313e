// Package lock is the stored side of remotes: kply.lock, and the vendor folder
// beside it. It reads both through a Snapshot, and writes nothing.
//
// The lock is a format that users keep, described in docs/reference/formats.md. Every later kply
// must read each version as this package does. Since unknown keys are refused, a new
// key needs a new version, which is written only where that key is used.
package lock

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// FileName is the file that pins remotes.
	FileName = "kply.lock"
	// VendorName is the folder beside the lock that holds their content.
	VendorName = "kply_vendor"

	// newestVersion is 3. Version 2 added clusters, and version 3 artifacts and the controllers' own rules.
	newestVersion = 3
	header        = "# Written by kply vendor. Commit it together with " + VendorName + "/.\n"
)

// Lock is the content of a kply.lock.
type Lock struct {
	Version int `yaml:"version"`
	// Trees are the folders that were vendored, relative to the lock.
	Trees []string `yaml:"trees"`
	// Entries are the clusters that were vendored.
	Entries []Entry `yaml:"entries,omitempty"`
	Remotes []*Pin  `yaml:"remotes"`
}

// Entry is where a cluster starts.
type Entry struct {
	// Paths are relative to the lock.
	Paths []string `yaml:"paths"`
	// Supplied means that the user supplied more, such as variables, which the lock must not hold.
	Supplied bool `yaml:"supplied,omitempty"`
}

// Name is what Pin.KeptFor calls e.
func (e Entry) Name() string { return strings.Join(e.Paths, " + ") }

// Find returns the pin of the first identity that has one, or nil.
func (l *Lock) Find(identities ...Identity) *Pin {
	for _, id := range identities {
		for _, p := range l.Remotes {
			if p.Identity == id {
				return p
			}
		}
	}
	return nil
}

// InFolder returns the pin whose content has a name in the vendor folder, or nil.
func (l *Lock) InFolder(name string) *Pin {
	for _, p := range l.Remotes {
		if p.Folder == name {
			return p
		}
	}
	return nil
}

// OldestVersion returns the first version that can hold l.
func (l *Lock) OldestVersion() int {
	version := 1
	if l.Entries != nil {
		version = 2
	}
	for _, p := range l.Remotes {
		version = max(version, p.oldestVersion())
	}
	return version
}

// Parse reads a lock of any version so far.
func Parse(data []byte) (*Lock, error) {
	// The version comes first: a newer lock may differ in every other way.
	var head struct{ Version int }
	if err := yaml.Unmarshal(data, &head); err != nil {
		return nil, malformed(err)
	}
	switch {
	case head.Version > newestVersion:
		return nil, fmt.Errorf("it has version %d, and this kply reads up to version %d: upgrade kply", head.Version, newestVersion)
	case head.Version < 1:
		return nil, errors.New("it has no version")
	}
	var l Lock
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

// validate makes sure that nothing in l can lead outside the lock's folder or become a flag.
func (l *Lock) validate() error {
	for _, tree := range l.Trees {
		if leadsOutside(tree) {
			return fmt.Errorf("tree %q is not inside the lock's folder", tree)
		}
	}
	for _, entry := range l.Entries {
		if len(entry.Paths) == 0 || slices.ContainsFunc(entry.Paths, leadsOutside) {
			return fmt.Errorf("entry %q is not inside the lock's folder", entry.Name())
		}
	}
	for _, p := range l.Remotes {
		if p == nil {
			return errors.New("it has an empty remote")
		}
		if err := p.Validate(); err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(p.String(), "a remote"), err)
		}
		if l.Find(p.Identity) != p {
			return fmt.Errorf("%s is listed twice", p)
		}
	}
	if needed := l.OldestVersion(); needed > l.Version {
		return fmt.Errorf("it has version %d, and keys of version %d", l.Version, needed)
	}
	return nil
}

// leadsOutside reports whether a slash-separated path is not clean, or leaves its folder.
func leadsOutside(name string) bool {
	return !fs.ValidPath(name) || !filepath.IsLocal(filepath.FromSlash(name))
}

// Encode sorts l, so that equal locks are equal files.
func (l *Lock) Encode() ([]byte, error) {
	l.Version = l.OldestVersion()
	slices.Sort(l.Trees)
	slices.SortFunc(l.Entries, func(a, b Entry) int { return slices.Compare(a.Paths, b.Paths) })
	slices.SortFunc(l.Remotes, func(a, b *Pin) int { return strings.Compare(a.Key(), b.Key()) })

	text := bytes.NewBufferString(header)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(l), encoder.Close()); err != nil {
		return nil, err
	}
	return text.Bytes(), nil
}
