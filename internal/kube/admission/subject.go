package admission

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/kube/apischema"
	"github.com/kply/kply/internal/kube/apiserver"
	"github.com/kply/kply/internal/kube/validate"
	"github.com/kply/kply/internal/kube/validate/celrule"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/objectid"
)

// A subject is what policies judge: an object, or a pod that it makes.
type subject struct {
	// ref has the namespace that it goes to, if it is namespaced and that is known.
	ref  objectid.Ref
	kind *apischema.Kind
	// resources holds its plural, or all that it may have.
	resources    []string
	isNamespaced bool
	home         *namespace
	// root is the object, and written where the author has its metadata and its spec.
	root    *yaml.Node
	written field
	// isDerived means that it is a pod of a workload.
	isDerived bool

	// The rest is set once a policy matches.
	budget    *celrule.Budget
	variables map[string]celrule.Subject
	// isPending means that some of it is yet to be substituted or decrypted.
	isPending bool
}

func (r *request) subjectOf(root *yaml.Node) *subject {
	s := &subject{ref: objectid.Of(root), root: root, written: fieldOf(root)}
	s.kind = r.validator.Kind(s.ref)
	s.resources = objectid.Plurals(s.ref.Kind)
	if len(s.kind.Aliases) > 0 {
		s.resources = s.kind.Aliases[:1]
	}
	s.isNamespaced = !s.kind.ClusterScoped && (!s.kind.Guessed || r.namespace != "")
	s.ref.Namespace = ""
	if s.isNamespaced {
		s.ref.Namespace = r.namespace
		s.home = r.namespaces[r.namespace]
	}
	return s
}

func (r *request) podOf(template field) *subject {
	metadata := template.get("metadata").value
	if !node.IsMap(metadata) {
		metadata = node.Map(template.keyAt)
	}
	metadata = node.With(metadata, "generateName", node.String(template.keyAt, r.ref.Name+"-"))
	s := r.subjectOf(node.With(newObject(template.keyAt, "Pod", node.Without(metadata, "name")), "spec", template.get("spec").value))
	s.written = template
	s.isDerived = true
	return s
}

// dataOf returns an object as admission sees it: with its defaults, and in its namespace.
func (r *request) dataOf(root *yaml.Node, namespace string) (apiobject.Map, error) {
	const copies = 4 // The data, its decoded copy, and CEL's values.
	if err := growth.PayBriefly(root, copies*validate.DataCost, source.Of(root), r.report); err != nil {
		return nil, err
	}
	object, err := apiobject.Printed(root, r.report)
	if err != nil {
		return nil, err
	}
	data := apiserver.Decode(r.validator.Kind(objectid.Of(root)), object.Data)
	delete(apiobject.MapAt(data, "metadata"), "namespace")
	if namespace != "" {
		apiobject.Set(data, namespace, "metadata", "namespace")
	}
	return data, nil
}

// prepare sets the variables that all policies have in common.
func (r *request) prepare(s *subject) error {
	if s.budget != nil {
		return nil
	}
	data, err := r.dataOf(s.root, s.ref.Namespace)
	if err != nil {
		return err
	}
	values := map[string]any{"object": data, "oldObject": nil, "params": nil, "request": s.request()}
	switch {
	case !s.isNamespaced:
		values["namespaceObject"] = nil
	case s.home != nil && len(s.home.labels) == 1:
		values["namespaceObject"], err = r.dataOf(s.home.root, "")
	}
	if err != nil {
		return err
	}
	s.isPending = validate.HoldsPending(values)
	s.budget = r.validator.Rules().NewBudget(values)
	s.variables = map[string]celrule.Subject{}
	for name, value := range values {
		s.variables[name] = s.budget.NewSubject(nil, value)
	}
	return nil
}

// request returns as much of the AdmissionRequest as is known.
func (s *subject) request() apiobject.Map {
	group := s.ref.Group()
	version := objectid.Version(s.ref.APIVersion)
	kind := apiobject.Map{"group": group, "version": version, "kind": s.ref.Kind}
	resource := apiobject.Map{"group": group, "version": version, "resource": s.resources[0]}
	request := apiobject.Map{
		"operation": "CREATE", "dryRun": false, "name": s.ref.Name,
		"kind": kind, "requestKind": kind, "resource": resource, "requestResource": resource,
	}
	if s.ref.Namespace != "" {
		request["namespace"] = s.ref.Namespace
	} else if isNamespace(s.ref) {
		request["namespace"] = s.ref.Name
	}
	return request
}

// lacks returns the first word of an expression that stands for something which only the cluster knows of s, or is empty.
// Going by words is crude, but errs only towards silence.
func (s *subject) lacks(expression string) string {
	words := []string{
		"userInfo", "authorizer", "request.options",
		".uid", "creationTimestamp", "managedFields", "generation", ".status", "clusterIP", "nodePort", "ipFamil",
	}
	if s.isNamespaced && s.ref.Namespace == "" {
		words = append(words, "namespace")
	}
	if s.ref.Name == "" {
		words = append(words, "metadata.name", "request.name")
	}
	if s.isDerived {
		words = append(words, "ownerReferences", "-hash", "job-name", "pod-name", "nodeName")
	}
	if s.ref.Kind == "Pod" {
		// Other admission plugins, which run first, fill these in.
		words = append(words, "serviceAccount", "tolerations", "priority", "imagePullSecrets")
		if s.home != nil && s.home.hasLimitRange {
			words = append(words, "resources")
		}
	}
	if s.ref.Kind == "PersistentVolumeClaim" && !s.written.get("spec", "storageClassName").isSet() {
		words = append(words, "storageClassName")
	}
	if s.ref.Kind == "Ingress" && !s.written.get("spec", "ingressClassName").isSet() {
		words = append(words, "ingressClassName")
	}
	// The name is a prefix of the namespace, which has its own word.
	expression = strings.NewReplacer("metadata.namespace", "namespace", "request.namespace", "namespace").Replace(expression)
	if i := slices.IndexFunc(words, func(word string) bool { return strings.Contains(expression, word) }); i >= 0 {
		return strings.Trim(words[i], ".-")
	}
	return ""
}

var objectPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bobject((?:\.\??\w+|\[\??['"][^'"]+['"]\])+)`) })

// blame returns the deepest field that an expression reads, since the author most likely has to change that.
func (s *subject) blame(expression string) field {
	deepest := s.written
	most := 0
	for _, match := range objectPath().FindAllStringSubmatch(expression, -1) {
		f := s.written
		depth := 0
		for _, key := range keysOf(match[1]) {
			inner := f.get(key)
			if inner.value == nil {
				break
			}
			f = inner
			depth++
		}
		if depth > most {
			deepest, most = f, depth
		}
	}
	return deepest
}

// keysOf splits .a.?b['c.d'] into a, b and c.d.
func keysOf(path string) (keys []string) {
	for i, part := range strings.Split(strings.ReplaceAll(path, `"`, "'"), "'") {
		if isQuoted := i%2 == 1; isQuoted {
			keys = append(keys, part)
		} else {
			keys = append(keys, strings.FieldsFunc(part, func(r rune) bool { return strings.ContainsRune(".?[]", r) })...)
		}
	}
	return keys
}
