package fetch

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/kply/kply/internal/input/remote/lock"
	"github.com/kply/kply/internal/input/remote/versions"
	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/support/redact"
)

// Request is one use of a remote, with the credentials that it spells out.
type Request struct {
	// ID says which kind of remote it is.
	ID lock.Identity
	// formerID, if set, is what earlier releases pinned it as. Their locks are still served.
	formerID *lock.Identity
	rules    versions.Rules
	access   access

	// repo is set for git, and pull may be for a chart.
	repo remoteurl.Repo
	pull PullFunc
}

// access is how a server is reached. None of it is stored.
type access struct {
	// address is the URL as it is written, which may hold credentials.
	address    string
	plainHTTP  bool
	configHome string
}

// Key is equal for the Requests that one fetch can answer.
type Key struct {
	id     lock.Identity
	rules  versions.Rules
	access access
}

// Key has the credentials too, so that no request is served what only another could get.
func (r Request) Key() Key { return Key{r.ID, r.rules, r.access} }

// Identities returns those under which a lock may pin r, the closest first.
func (r Request) Identities() []lock.Identity {
	all := []lock.Identity{r.ID}
	if r.rules != r.ID.Rules {
		own := r.ID
		own.Rules = r.rules
		all = []lock.Identity{own, r.ID}
	}
	if r.formerID != nil {
		all = append(all, *r.formerID)
	}
	return all
}

// BaseFolder returns the folder of the repository, if r is for a remote base, or else "".
func (r Request) BaseFolder() string { return r.repo.Path }

func (r Request) String() string {
	if r.BaseFolder() != "" {
		return r.repo.String()
	}
	return r.ID.String()
}

// Base asks for the remote base of a kustomization.
func Base(repo remoteurl.Repo) Request {
	id := lock.Identity{Git: repo.PublicURL, Ref: repo.Ref, NoSubmodules: !repo.Submodules}
	return Request{ID: id, access: access{address: repo.CloneURL}, repo: repo}
}

// File asks for an http or https URL.
func File(address string) Request {
	return Request{ID: lock.Identity{File: redact.URL(address), QuerySHA256: querySum(address)}, access: access{address: address}}
}

func querySum(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.RawQuery == "" {
		return ""
	}
	return lock.Sum([]byte(parsed.RawQuery))
}

// Repository is a git repository that a unit takes its files from.
type Repository struct {
	URL string
	// Ref is a branch, a tag or a commit, and Semver a range of tags. With neither it is the default branch.
	Ref, Semver string
	// WrittenRef is Ref as the unit spells it, before its controller has made it a full name.
	WrittenRef string
	Submodules bool
	Rules      versions.Rules
}

// Request asks for the repository.
func (s Repository) Request() Request {
	r := Base(remoteurl.Repo{CloneURL: s.URL, PublicURL: redact.URL(s.URL), Ref: s.Ref, Submodules: s.Submodules, Timeout: timeout})
	r.ID.Source = true
	r.ID.Semver = s.Semver
	r.rules = s.Rules
	if s.WrittenRef != s.Ref {
		former := r.ID
		former.Ref = s.WrittenRef
		r.formerID = &former
	}
	return r
}

// Chart is a chart in a Helm repository or an OCI registry.
type Chart struct {
	// Repo is the URL of a Helm repository, or oci://HOST/PATH without the Name, which is no path.
	Repo, Name string
	// Version is a version, a range of them, or in a registry a digest. Empty means the latest.
	Version string
	// Devel lets the latest be a prerelease.
	Devel bool
	Rules versions.Rules
	// PlainHTTP allows a registry that has no TLS.
	PlainHTTP bool
	// ConfigHome, if set, is a folder of helm's settings that a kustomization names. Its logins for registries come first.
	ConfigHome string
	// Pull, if set, gets the chart in the Fetcher's place.
	Pull PullFunc
}

// PullFunc unpacks a version of a chart into a new subfolder of dir.
type PullFunc func(ctx context.Context, version, dir string) error

// Request asks for the chart.
func (c Chart) Request() Request {
	id := lock.Identity{Chart: c.Name, Repo: publicRepo(c.Repo), Version: c.Version, Devel: c.Devel, QuerySHA256: querySum(c.Repo)}
	return Request{ID: id, rules: c.Rules, access: access{c.Repo, c.PlainHTTP, c.ConfigHome}, pull: c.Pull}
}

func publicRepo(address string) string { return strings.TrimSuffix(redact.URL(address), "/") }

// Artifact is an archive of files in an OCI registry, which a unit takes its files or its chart from.
type Artifact struct {
	// URL is oci://HOST/PATH.
	URL string
	// Ref is a tag or a digest, and Semver a range of those tags that the regular expression SemverFilter matches.
	Ref, Semver, SemverFilter string
	// Layer is the media type of the archive. If it is empty, Rules picks one.
	Layer string
	Rules versions.Rules
	// PlainHTTP allows a registry that has no TLS.
	PlainHTTP bool
	// IsChart means that it is to be a packed chart.
	IsChart bool
}

// Request asks for the artifact.
func (a Artifact) Request() Request {
	id := lock.Identity{
		OCI: publicRepo(a.URL), Source: true, Ref: a.Ref, Semver: a.Semver, SemverFilter: a.SemverFilter, Layer: a.Layer, Rules: a.Rules,
	}
	r := Request{ID: id, rules: a.Rules, access: access{address: a.URL, plainHTTP: a.PlainHTTP}}
	if a.IsChart && a.SemverFilter == "" {
		slash := strings.LastIndexByte(id.OCI, '/')
		r.formerID = &lock.Identity{
			Chart:   id.OCI[slash+1:],
			Repo:    id.OCI[:max(slash, 0)],
			Version: cmp.Or(a.Semver, versions.FromTag(a.Ref)),
		}
	}
	return r
}
