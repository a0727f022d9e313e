package emit

import (
	"encoding/json"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/scalar"
)

// JSON appends root to dst as kyaml's RNode.MarshalJSON writes it: compact, with
// sorted keys and with <, > and & escaped. It keeps every quirk and warns of
// none, which is left to Append. On failure it returns dst as it was.
func JSON(dst []byte, root *yaml.Node) ([]byte, error) {
	if root == nil {
		return append(dst, "null"...), nil
	}
	out, err := appendJSON(dst, root, scalar.Place{}, new(diag.Reporter))
	if err != nil {
		return dst, err
	}
	return out, nil
}

func appendJSON(dst []byte, n *yaml.Node, at scalar.Place, rep *diag.Reporter) ([]byte, error) {
	switch n.Kind {
	case yaml.MappingNode:
		return appendObject(dst, n, at, rep)
	case yaml.SequenceNode:
		return appendArray(dst, n, at, rep)
	}
	v, err := scalar.Read(n, at, rep)
	if v.Kind == scalar.String {
		return appendString(dst, v.Text), err
	}
	return append(dst, v.Text...), err
}

func appendObject(dst []byte, m *yaml.Node, at scalar.Place, rep *diag.Reporter) ([]byte, error) {
	var buffer [16]scalar.Entry
	entries, err := scalar.Entries(buffer[:], m, at, scalar.ByBytes, rep)
	if err != nil {
		return nil, err
	}
	dst = append(dst, '{')
	for i, entry := range entries {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(appendString(dst, entry.Key.Value), ':')
		dst, err = appendJSON(dst, entry.Value, at.Inside(m).Under(entry.Key), rep)
		if err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

func appendArray(dst []byte, list *yaml.Node, at scalar.Place, rep *diag.Reporter) ([]byte, error) {
	dst = append(dst, '[')
	for i, item := range list.Content {
		if i > 0 {
			dst = append(dst, ',')
		}
		var err error
		dst, err = appendJSON(dst, item, at.Inside(list), rep)
		if err != nil {
			return nil, err
		}
	}
	return append(dst, ']'), nil
}

func appendString(dst []byte, s string) []byte {
	encoded, _ := json.Marshal(s) // Every string has an encoding.
	return append(dst, encoded...)
}
