package lock

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kply/kply/internal/input/remote/versions"
)

// SourceIgnore is the name of Flux's files of ignore rules. One in any folder bears on all of a source.
const SourceIgnore = ".sourceignore"

// Identity is what a kustomization or a unit asks for, without credentials.
// Exactly one of Git, OCI, File and Chart is set.
type Identity struct {
	Git string `yaml:"git,omitempty"`
	OCI string `yaml:"oci,omitempty"`
	// Ref is a branch, a tag, a commit or a digest.
	Ref          string `yaml:"ref,omitempty"`
	NoSubmodules bool   `yaml:"noSubmodules,omitempty"`
	// Source tells the source of a unit from a remote base. Only a source can have Semver in place of Ref.
	Source       bool   `yaml:"source,omitempty"`
	Semver       string `yaml:"semver,omitempty"`
	SemverFilter string `yaml:"semverFilter,omitempty"`
	// Layer is the media type of the artifact's layer, if one is asked for.
	Layer string `yaml:"layer,omitempty"`

	File string `yaml:"file,omitempty"`

	Chart   string `yaml:"chart,omitempty"`
	Repo    string `yaml:"repo,omitempty"`
	Version string `yaml:"version,omitempty"`
	Devel   bool   `yaml:"devel,omitempty"`

	// QuerySHA256 stands for the query of File or Repo, which may hold a token.
	QuerySHA256 string `yaml:"querySHA256,omitempty"`
	// Rules is set for an artifact, and where a controller chooses another version than the rest do.
	Rules versions.Rules `yaml:"rules,omitempty"`
}

func (id Identity) String() string {
	wanted := cmp.Or(shortRef(id.Ref), id.Semver)
	switch {
	case id.Git != "" && wanted != "":
		return id.Git + "?ref=" + wanted
	case id.OCI != "":
		return "artifact " + id.OCI + " " + wanted
	case id.Chart != "":
		return "chart " + strings.TrimSpace(id.Chart+" "+id.Version) + " from " + id.Repo
	}
	return cmp.Or(id.Git, id.File)
}

func shortRef(ref string) string {
	if branch, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch {
		return branch
	}
	return strings.TrimPrefix(ref, "refs/tags/")
}

// Key tells identities apart, and orders them. The names of stored folders are
// made from it, so a later version may only append to it, and only for its own keys.
func (id Identity) Key() string {
	key := fmt.Sprintf("%q %q %q %q %q %q %q %t %t",
		id.Chart, id.Repo, id.Version, id.File, id.Git, id.Ref, id.QuerySHA256, id.NoSubmodules, id.Devel)
	if id.Source {
		key += fmt.Sprintf(" source %q", id.Semver)
	}
	if id.needsVersion3() {
		key += fmt.Sprintf(" %q %q %q %q", id.OCI, id.SemverFilter, id.Layer, id.Rules)
	}
	return key
}

func (id Identity) needsVersion3() bool {
	return id.OCI != "" || id.SemverFilter != "" || id.Layer != "" || id.Rules != versions.Helm
}

// Pin is what an Identity resolved to.
type Pin struct {
	Identity `yaml:",inline"`

	// Tag is what a range resolved to. A chart has one only if its own version is spelt otherwise.
	Tag          string `yaml:"tag,omitempty"`
	Commit       string `yaml:"commit,omitempty"`
	Digest       string `yaml:"digest,omitempty"`
	ChartVersion string `yaml:"chartVersion,omitempty"`
	// Paths are the folders of a repository that can be built from Files. Of a
	// Source, Files and Links have all that the remote has at or under them.
	Paths []string `yaml:"paths,omitempty"`
	// KeptFor names the Supplied entries that use it.
	KeptFor []string `yaml:"keptFor,omitempty"`
	// Folder is the name of the content in the vendor folder.
	Folder string `yaml:"folder"`
	// Files maps each path to the SHA-256 of its bytes.
	Files map[string]string `yaml:"files"`
	// Links maps each symbolic link to its target. Links are not stored as files.
	Links map[string]string `yaml:"links,omitempty"`
}

func (p *Pin) oldestVersion() int {
	switch {
	case p.needsVersion3() || p.Digest != "":
		return 3
	case p.Source || p.Semver != "" || p.Tag != "" || p.KeptFor != nil:
		return 2
	}
	return 1
}

// Validate makes sure that nothing in p can lead outside its folder or become a flag.
func (p *Pin) Validate() error {
	kinds := slices.DeleteFunc([]string{p.Git, p.OCI, p.File, p.Chart}, func(s string) bool { return s == "" })
	switch {
	case len(kinds) != 1:
		return errors.New("expected one of git, oci, file and chart")
	case p.Git != "" && !IsCommit(p.Commit):
		return errors.New("expected a full commit id")
	case p.OCI != "" && !IsDigest(p.Digest):
		return errors.New("expected a digest")
	case leadsOutside(p.Folder) || strings.HasPrefix(p.Folder, ".") || strings.Contains(p.Folder, "/"):
		return fmt.Errorf("folder %q is not a plain name", p.Folder)
	}
	for _, name := range slices.Concat(p.Paths, p.Names()) {
		if leadsOutside(name) {
			return fmt.Errorf("path %q is not inside its folder", name)
		}
	}
	return nil
}

// IsCommit reports whether a ref is the full id of a commit.
func IsCommit(ref string) bool { return isHex(ref, 40, 64) }

// IsDigest reports whether a text is the digest of something in a registry.
func IsDigest(text string) bool {
	algorithm, sum, _ := strings.Cut(text, ":")
	return algorithm == "sha256" && isHex(sum, 64) || algorithm == "sha512" && isHex(sum, 128)
}

func isHex(text string, lengths ...int) bool {
	_, err := hex.DecodeString(text)
	return err == nil && slices.Contains(lengths, len(text))
}

// Resolved spells, for a message, the version that p has. It is empty for a file.
func (p *Pin) Resolved() string {
	const shown = 12
	var id string
	switch {
	case p.Git != "":
		id = p.Commit[:shown]
	case p.OCI != "":
		id = p.Digest[:len("sha256:")+shown]
	default:
		return p.ChartVersion
	}
	if p.Tag != "" {
		return p.Tag + " (" + id + ")"
	}
	return id
}

// Names returns the paths of the files and links of p.
func (p *Pin) Names() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(p.Files)), maps.Keys(p.Links))
}

// Lists reports whether p has a file or a link of some name.
func (p *Pin) Lists(name string) bool { return p.Files[name] != "" || p.Links[name] != "" }

// Knows reports whether p has all that its remote has at or under a name.
//
// A unit lists folders, and passes over files that are not there, so a copy that lacks
// something would render wrongly rather than fail. Each rendering is therefore held to this.
func (p *Pin) Knows(name string) bool {
	isPartial := p.Source && p.Folder != ""
	if !isPartial || p.Lists(name) {
		return true
	}
	return slices.ContainsFunc(p.Paths, func(dir string) bool { return Holds(dir, name) })
}

// Holds reports whether name is the slash-separated path dir, or lies under it.
func Holds(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

// StoredName returns the name of a file of p in the vendor folder. It disarms the names that git would
// obey or refuse, such as .gitignore, and the ignore rules that Flux would obey for the user's own repository.
func (p *Pin) StoredName(name string) string {
	const suffix = ".kply"
	parts := strings.Split(name, "/")
	for i, part := range parts {
		switch lower := strings.ToLower(part); lower {
		case ".git", ".gitignore", ".gitattributes", ".gitmodules", ".ds_store":
			parts[i] += suffix
		default:
			if strings.HasSuffix(lower, suffix) || p.Source && part == SourceIgnore {
				parts[i] += suffix
			}
		}
	}
	return strings.Join(parts, "/")
}

// FolderName returns a name for Folder that is short, says what it holds, and changes with the content.
func (p *Pin) FolderName() string {
	var label string
	switch {
	case p.File != "":
		label = path.Base(p.File)
	case p.Chart != "":
		label = p.Chart + "-" + p.ChartVersion
	case p.Source:
		label = strings.TrimSuffix(path.Base(p.Git+p.OCI), ".git") + "-" + cmp.Or(p.Tag, shortRef(p.Ref))
	default:
		label = strings.TrimSuffix(path.Base(p.Git), ".git") + "-" + p.Ref
	}
	label = PlainName(label)
	return label[:min(len(label), 40)] + "-" + Sum([]byte(p.Key() + fingerprint(p.Files, p.Links)))[:12]
}

// PlainName reduces text to a name that every file system takes.
func PlainName(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '.' && c != '_'
	})
	name := strings.Trim(strings.Join(words, "-"), ".-")
	if name == "" || !filepath.IsLocal(name) {
		return "remote"
	}
	return name
}
