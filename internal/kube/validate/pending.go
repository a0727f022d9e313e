package validate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/kube/apiobject"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/objectid"
)

// A value is pending if something else will stand in its place by the time that
// the server sees it: it has a ${NAME} in it, or is encrypted by SOPS or masked.

const pendingValue gap = "on values that are yet to be substituted or decrypted"

func isPending(text string) bool {
	_, after, found := strings.Cut(text, "${")
	return found && strings.Contains(after, "}") || isEncrypted(text)
}

func isEncrypted(text string) bool {
	return strings.Contains(text, "ENC[AES256_GCM,") || strings.Contains(text, "**SOPS**")
}

func (f *field) isPending() bool {
	return f.level == Rules && !f.isFinal && isPending(apiobject.Text(f.value))
}

// RefusalsAsWritten returns what the server says of an object if its pending values reach it as they are.
func (v *Validator) RefusalsAsWritten(root *yaml.Node, rep *diag.Reporter) []error {
	object, err := apiobject.Printed(root, rep.Aside())
	if err != nil {
		return nil
	}
	found := judge(object, standard{kind: v.Kind(objectid.Of(root)), isFinal: true}, Rules, &v.rules, new(scratch))
	if joined, isJoined := found.err.(interface{ Unwrap() []error }); isJoined {
		return joined.Unwrap()
	}
	return nil
}

// HoldsPending reports whether any key or text in a value is yet to be substituted or decrypted.
func HoldsPending(value any) bool {
	for key, inner := range apiobject.MapAt(value) {
		if isPending(key) || HoldsPending(inner) {
			return true
		}
	}
	return isPending(apiobject.Text(value)) || slices.ContainsFunc(apiobject.ListAt(value), HoldsPending)
}
