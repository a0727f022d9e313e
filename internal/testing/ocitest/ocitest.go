// Package ocitest has a small OCI registry for tests, and pushes artifacts to it or to a real one.
package ocitest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
)

// The media types of the layers that helm and flux push.
const (
	ChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	FluxLayer  = "application/vnd.cncf.flux.content.v1.tar+gzip"
)

// Layer is a blob with its media type.
type Layer struct {
	MediaType string
	Data      []byte
}

// Archive packs texts by their names, with tar and gzip. A text "-> x" makes a link.
func Archive(files map[string]string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	// A buffer takes every write.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if target, isLink := strings.CutPrefix(files[name], "-> "); isLink {
			_ = archive.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target})
			continue
		}
		_ = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = io.WriteString(archive, files[name])
	}
	_ = archive.Close()
	_ = zipped.Close()
	return packed.Bytes()
}

// Push stores an artifact at HOST/PATH:TAG over plain HTTP, and returns its digest. With a ChartLayer, it is a chart.
func Push(ctx context.Context, reference string, layers ...Layer) (digest string, err error) {
	repository, err := remote.NewRepository(reference)
	if err != nil {
		return "", err
	}
	repository.PlainHTTP = true
	config := Layer{"application/vnd.cncf.flux.config.v1+json", []byte("{}")}
	if slices.ContainsFunc(layers, func(l Layer) bool { return l.MediaType == ChartLayer }) {
		config.MediaType = "application/vnd.cncf.helm.config.v1+json"
	}
	var blobs []ocispec.Descriptor
	for _, blob := range append([]Layer{config}, layers...) {
		described := content.NewDescriptorFromBytes(blob.MediaType, blob.Data)
		if err := repository.Blobs().Push(ctx, described, bytes.NewReader(blob.Data)); err != nil {
			return "", err
		}
		blobs = append(blobs, described)
	}
	manifest, err := json.Marshal(ocispec.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageManifest, Config: blobs[0], Layers: blobs[1:],
	})
	if err != nil {
		return "", err
	}
	described := content.NewDescriptorFromBytes(ocispec.MediaTypeImageManifest, manifest)
	return described.Digest.String(), repository.PushReference(ctx, described, bytes.NewReader(manifest), repository.Reference.Reference)
}

// Registry keeps all in memory, and lists tags two to a page. The zero Registry is ready for use.
type Registry struct {
	mu sync.Mutex
	// stored holds blobs and manifests by digest, and tags the digests by repository and tag.
	stored map[string]Layer
	tags   map[string]map[string]string
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stored == nil {
		r.stored = map[string]Layer{}
		r.tags = map[string]map[string]string{}
	}
	path := request.URL.Path
	repository, reference, isManifest := strings.Cut(path, "/manifests/")
	if !isManifest {
		_, reference, _ = strings.Cut(path, "/blobs/")
	}
	switch {
	case request.Method == http.MethodPost:
		w.Header().Set("Location", path)
		w.WriteHeader(http.StatusAccepted)
	case request.Method == http.MethodPut:
		data, _ := io.ReadAll(request.Body) // A short one has another digest.
		digest := content.NewDescriptorFromBytes("", data).Digest.String()
		r.stored[digest] = Layer{request.Header.Get("Content-Type"), data}
		if isManifest {
			r.tag(repository, reference, digest)
		}
		w.WriteHeader(http.StatusCreated)
	case strings.HasSuffix(path, "/tags/list"):
		r.listTags(w, request)
	case r.tags[repository][reference] != "":
		r.send(w, r.tags[repository][reference])
	default:
		r.send(w, reference)
	}
}

func (r *Registry) tag(repository, tag, digest string) {
	if r.tags[repository] == nil {
		r.tags[repository] = map[string]string{}
	}
	r.tags[repository][tag] = digest
}

func (r *Registry) listTags(w http.ResponseWriter, request *http.Request) {
	all := r.tags[strings.TrimSuffix(request.URL.Path, "/tags/list")]
	if all == nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	page := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(tag string) bool { return tag <= request.FormValue("last") })
	if len(page) > 2 {
		page = page[:2]
		w.Header().Set("Link", "<"+request.URL.Path+"?last="+page[1]+`>; rel="next"`)
	}
	_ = json.NewEncoder(w).Encode(map[string][]string{"tags": page}) // The client reports what it lacks.
}

func (r *Registry) send(w http.ResponseWriter, digest string) {
	blob, isStored := r.stored[digest]
	if !isStored {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", blob.MediaType)
	w.Header().Set("Content-Length", strconv.Itoa(len(blob.Data)))
	w.Header().Set("Docker-Content-Digest", digest)
	_, _ = w.Write(blob.Data) // The client reports what it lacks.
}
