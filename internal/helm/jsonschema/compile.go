package jsonschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"github.com/kply/kply/internal/support/redact"
)

// ownURL is where Helm takes a chart's schema to be. So a relative reference names a file at the top of the disk.
const ownURL = "file:///values.schema.json"

// maxDocuments is how many one schema may draw on.
const maxDocuments = 200

// resource is a schema that has a URL: a document, or a part of one that has an $id.
type resource struct {
	url   *url.URL
	draft draft
	// written is its JSON, and root is that compiled.
	written any
	root    *schema

	anchors, dynamicAnchors map[string]*schema
	hasRecursiveAnchor      bool
	// siblings holds the resources of the same document, by URL.
	siblings map[string]*resource
}

type compiler struct {
	Options
	documents map[string]*resource
	// compiled holds the schema for each JSON object, by the identity of its map.
	compiled map[unsafe.Pointer]*schema
	patterns map[string]*regexp.Regexp
	// unknownDraft is set if a $schema is not at hand, so that no keyword is sure to mean what it seems to.
	unknownDraft *Gap
}

func newCompiler(options Options) *compiler {
	return &compiler{
		Options:   options,
		documents: map[string]*resource{},
		compiled:  map[unsafe.Pointer]*schema{},
		patterns:  map[string]*regexp.Regexp{},
	}
}

func (c *compiler) addDocument(address string, text []byte) (*resource, error) {
	var written any
	if err := json.Unmarshal(text, &written); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	base, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	document := &resource{url: base, draft: draft2020, written: written, siblings: map[string]*resource{}}
	document.siblings[address] = document
	c.documents[address] = document
	if declared, ok := fieldOf(written, "$schema").(string); ok {
		document.draft, err = c.draftOf(declared)
		if err != nil {
			return nil, err
		}
	}
	document.root, err = c.compile(written, document, true)
	return document, err
}

func fieldOf(written any, key string) any {
	object, _ := written.(map[string]any)
	return object[key]
}

// draftOf returns the draft that a $schema names, or that the schema which it names follows.
func (c *compiler) draftOf(declared string) (draft, error) {
	if known, ok := draftAt(declared); ok {
		return known, nil
	}
	address, _, _ := strings.Cut(declared, "#")
	meta, err := c.document(address)
	if err != nil {
		return 0, err
	}
	if meta.root != nil && meta.root.gap != nil {
		c.unknownDraft = meta.root.gap
	}
	return meta.draft, nil
}

// document returns the one at an absolute URL.
func (c *compiler) document(address string) (*resource, error) {
	if known := c.documents[address]; known != nil {
		return known, nil
	}
	scheme, _, _ := strings.Cut(strings.ToLower(address), ":")
	_, isDraft := draftAt(address)
	switch {
	case isDraft || scheme == "urn" && c.IgnoreURNs:
		return c.standIn(address, nil), nil
	case scheme == "file":
		return nil, fmt.Errorf("it refers to %s, which Helm would look for outside the chart", address)
	case scheme != "http" && scheme != "https":
		return nil, fmt.Errorf("it refers to %s, which is no http or https URL", redact.URL(address))
	case len(c.documents) > maxDocuments:
		return nil, fmt.Errorf("it refers to more than %d documents", maxDocuments)
	case c.Fetch == nil:
		return c.standIn(address, &Gap{URL: address}), nil
	}
	text, err := c.Fetch(address)
	if err != nil {
		return c.standIn(address, &Gap{address, err}), nil //nolint:nilerr // It is told if a value comes to need the document.
	}
	fetched, err := c.addDocument(address, text)
	if err != nil {
		return nil, fmt.Errorf("it refers to %s, and %w", redact.URL(address), err)
	}
	return fetched, nil
}

// standIn returns a document of which every part allows every value.
func (c *compiler) standIn(address string, gap *Gap) *resource {
	document := &resource{draft: draft2020}
	document.root = &schema{resource: document, gap: gap}
	c.documents[address] = document
	return document
}

// compile reads a schema and all below it. References are left for link.
func (c *compiler) compile(written any, in *resource, isRoot bool) (*schema, error) {
	object, isObject := written.(map[string]any)
	if allows, isBool := written.(bool); isBool && in.draft > draft4 {
		return &schema{resource: in, never: !allows}, nil
	}
	if !isObject {
		return nil, &malformed{expected: "a schema"}
	}
	identity := reflect.ValueOf(object).UnsafePointer()
	if known := c.compiled[identity]; known != nil {
		return known, nil
	}
	s := &schema{resource: in}
	c.compiled[identity] = s
	if err := c.identify(s, object, isRoot); err != nil {
		return nil, err
	}
	return s, c.readKeywords(s, object)
}

// identify notes the names by which s can be referred to. With an $id, it begins a resource.
func (c *compiler) identify(s *schema, object map[string]any, isRoot bool) error {
	in := s.resource
	version := in.draft
	if declared, ok := object["$schema"].(string); ok && !isRoot {
		var err error
		version, err = c.draftOf(declared)
		if err != nil {
			return err
		}
	}
	address, anchor, _ := strings.Cut(idOf(object, version), "#")
	if address == "" && version != in.draft { // Only a resource can have a draft of its own.
		version = in.draft
		address, anchor, _ = strings.Cut(idOf(object, version), "#")
	}
	if address != "" {
		base, err := joinURL(in.url, address)
		if err != nil {
			return err
		}
		if !isRoot {
			in = &resource{draft: version, written: object, root: s, siblings: in.siblings}
			s.resource = in
		}
		in.url = base
		if other := in.siblings[base.String()]; other != nil && other != in {
			return fmt.Errorf("two of its parts have the $id %s", redact.URL(base.String()))
		}
		in.siblings[base.String()] = in
	}
	if version < draft2019 {
		if strings.HasPrefix(anchor, "/") {
			return nil
		}
		return in.addAnchor(anchor, s)
	}
	if isRoot || address != "" {
		in.hasRecursiveAnchor = version == draft2019 && object["$recursiveAnchor"] == true
	}
	anchor, _ = object["$anchor"].(string)
	dynamic, _ := object["$dynamicAnchor"].(string)
	if dynamic == "" || version < draft2020 {
		return in.addAnchor(anchor, s)
	}
	if in.dynamicAnchors == nil {
		in.dynamicAnchors = map[string]*schema{}
	}
	in.dynamicAnchors[dynamic] = s
	return errors.Join(in.addAnchor(anchor, s), in.addAnchor(dynamic, s))
}

func idOf(object map[string]any, version draft) string {
	keyword := "$id"
	if version == draft4 {
		keyword = "id"
	}
	id, _ := object[keyword].(string)
	if _, hasRef := object["$ref"]; hasRef && version < draft2019 {
		return ""
	}
	return id
}

func (r *resource) addAnchor(name string, s *schema) error {
	if name == "" {
		return nil
	}
	if other := r.anchors[name]; other != nil && other != s {
		return fmt.Errorf("two of its parts have the anchor %q", name)
	}
	if r.anchors == nil {
		r.anchors = map[string]*schema{}
	}
	r.anchors[name] = s
	return nil
}

func joinURL(base *url.URL, reference string) (*url.URL, error) {
	parsed, err := url.Parse(reference)
	if err != nil {
		return nil, fmt.Errorf("%q is no URL", redact.URL(reference))
	}
	return base.ResolveReference(parsed), nil
}

// link finds the targets of the references that a value can meet under root. Others may lead nowhere.
func (c *compiler) link(root *schema) error {
	var errs []error
	entered := map[*resource]bool{}
	for pending := []*schema{root}; len(pending) > 0; {
		s := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if s == nil || s.linked {
			continue
		}
		s.linked = true
		pending = append(pending, s.applied()...)
		if !entered[s.resource] {
			entered[s.resource] = true
			pending = append(pending, s.resource.root)
			for _, anchored := range s.resource.dynamicAnchors {
				pending = append(pending, anchored)
			}
		}
		if s.reference == nil {
			continue
		}
		for _, r := range [...]*reference{&s.reference.static, &s.reference.recursive, &s.reference.dynamic} {
			if r.isSet {
				var err error
				r.target, err = c.resolve(r.text, s.resource)
				errs = append(errs, err)
				pending = append(pending, r.target)
			}
		}
	}
	return firstByText(errs)
}

// firstByText picks the same error whatever the order in which they were found.
func firstByText(errs []error) error {
	var first error
	for _, err := range errs {
		if err != nil && (first == nil || err.Error() < first.Error()) {
			first = err
		}
	}
	return first
}

func (c *compiler) resolve(reference string, in *resource) (*schema, error) {
	address, escaped, _ := strings.Cut(reference, "#")
	if address != "" {
		absolute, err := joinURL(in.url, address)
		if err != nil {
			return nil, err
		}
		in = in.siblings[absolute.String()]
		if in == nil {
			in, err = c.document(absolute.String())
		}
		if err != nil {
			return nil, err
		}
	}
	fragment, err := url.PathUnescape(escaped)
	switch {
	case err != nil:
	case fragment == "" || in.written == nil:
		return in.root, nil
	case fragment[0] == '/':
		if written, owner := c.follow(fragment, in); written != nil {
			return c.compile(written, owner, false)
		}
	case in.anchors[fragment] != nil:
		return in.anchors[fragment], nil
	}
	return nil, fmt.Errorf("it refers to %s, where there is nothing", redact.URL(reference))
}

// follow returns what a JSON pointer leads to, or nil, and the resource which holds that.
func (c *compiler) follow(pointer string, in *resource) (any, *resource) {
	written := in.written
	for step := range strings.SplitSeq(pointer[1:], "/") {
		switch parent := written.(type) {
		case map[string]any:
			if s := c.compiled[reflect.ValueOf(parent).UnsafePointer()]; s != nil {
				in = s.resource
			}
			written = parent[strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index < 0 || index >= len(parent) {
				return nil, nil
			}
			written = parent[index]
		default:
			return nil, nil
		}
	}
	return written, in
}

// malformed is the error for a keyword whose value its draft does not allow. The path is built as the error unwinds.
type malformed struct{ path, expected string }

func (m *malformed) Error() string { return fmt.Sprintf("expected %s at #%s", m.expected, m.path) }

func under(key string, err error) error {
	if m, ok := errors.AsType[*malformed](err); ok {
		m.path = "/" + key + m.path
	}
	return err
}
