package lock

import (
	"path/filepath"
	"strings"
	"testing"
)

var badLocks = map[string]string{
	"":                                     "it has no version",
	"version: 4\nremotes: {all: new}":      "it has version 4, and this kply reads up to version 3: upgrade kply",
	"version: 1\nentries: [{paths: [a]}]":  "it has version 1, and keys of version 2",
	"version: 2\nentries: [{paths: [..]}]": `entry ".." is not inside`,
	"version: 1\nextra: 1":                 "line 2: unexpected key or value",
	"version: 1\n<<<<<<< HEAD\ntrees: []":  "line 2",
	"version: 1\ntrees: [../up]":           `tree "../up" is not inside`,
	"version: 1\nremotes: [null]":          "an empty remote",

	"version: 2\nremotes: [{chart: c, rules: flux, folder: x}]":         "it has version 2, and keys of version 3",
	"version: 3\nremotes: [{oci: o, digest: latest, folder: x}]":        "expected a digest",
	"version: 1\nremotes: [{folder: x}]":                                "expected one of git, oci, file and chart",
	"version: 1\nremotes: [{git: g, commit: --all, folder: x}]":         "expected a full commit id",
	"version: 1\nremotes: [{file: f, folder: ..}]":                      "not a plain name",
	"version: 1\nremotes: [{file: f, folder: x, files: {../y: z}}]":     `path "../y" is not inside`,
	"version: 1\nremotes: [{file: f, folder: x, links: {/y: z}}]":       `path "/y" is not inside`,
	"version: 1\nremotes: [{file: f, folder: x}, {file: f, folder: y}]": "f is listed twice",
}

func TestBadLocksAreRefused(t *testing.T) {
	for text, want := range badLocks {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseLock(f *testing.F) {
	for text := range badLocks {
		f.Add(text)
	}
	f.Add("version: 1\nremotes: [{file: f, folder: x, files: {y: z}}]")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := Parse([]byte(text))
		if err != nil {
			return
		}
		for _, p := range l.Remotes {
			for name := range p.Files {
				if stored := filepath.Join(p.Folder, p.StoredName(name)); !filepath.IsLocal(stored) {
					t.Errorf("%q is outside the vendor folder", stored)
				}
			}
		}
	})
}
