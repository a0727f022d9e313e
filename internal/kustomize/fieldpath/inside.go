package fieldpath

import (
	"encoding/json"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/growth"
	"github.com/kply/kply/internal/yaml/node"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// CutAtScalar splits p where it first reaches a scalar of n before its end.
func (p Path) CutAtScalar(n *yaml.Node, finder *Finder) (outer, inner Path, ok bool) {
	for depth, segment := range p[:max(len(p)-1, 0)] {
		n, _ = (Path{segment}).Find(n, finder)
		if n == nil {
			break
		}
		if node.IsScalar(n) {
			return p[:depth+1], p[depth+1:], true
		}
	}
	return nil, nil, false
}

// Inside is Apply for the JSON or YAML document that a string holds. It returns
// the string with that document written again.
func (m *Match) Inside(host *yaml.Node, p Path) (edited *yaml.Node, err error) {
	err = m.Report.Briefly(func(rep *diag.Reporter) error {
		// The tree is made, moved, written through the library's events, and perhaps read again.
		const copies = 6
		err = rep.Spend(m.At, copies*yamlread.LibraryCost(host.Value))
		if err == nil {
			edited, err = m.inside(host, p)
		}
		return err
	})
	if err == nil && edited != host {
		err = m.Report.Accrue(m.At, growth.Own(edited))
	}
	return edited, err
}

func (m *Match) inside(host *yaml.Node, p Path) (*yaml.Node, error) {
	// The library's errors quote the text, which could be a Secret's.
	errUnreadable := errors.New("expected JSON or YAML in the string where the path says " + p[0])
	// The library reads this one, because its comments and anchors must survive.
	var document yaml.Node
	if yaml.Unmarshal([]byte(host.Value), &document) != nil || len(document.Content) == 0 {
		return nil, errUnreadable
	}
	before := m.Count
	edited, err := m.Apply(node.Relocated(document.Content[0], m.At.AsSecretAs(source.Of(host))), p)
	if err != nil || m.Count == before {
		return host, err
	}
	if err := m.payForText(edited); err != nil {
		return nil, err
	}
	text, err := encode(node.WithChild(&document, 0, edited))
	if trimmed := strings.TrimSpace(host.Value); err == nil && (trimmed[0] == '{' || trimmed[0] == '[') {
		text, err = asJSON(text, strings.Contains(host.Value, "\n") && strings.Contains(host.Value, "  "))
	}
	if err != nil {
		return nil, errors.New("the new value does not fit the type of the field at " + p.String())
	}
	return node.Overwritten(host, m.At, host.Tag, text), nil
}

// payForText pays for writing a tree out, with its aliases as JSON would.
func (m *Match) payForText(root *yaml.Node) error {
	resolved, err := yamlread.Resolved(root)
	if err != nil {
		return diag.Errorf(m.At, "%w", err) // Its own position is in the string.
	}
	return growth.PayBriefly(resolved, 1, m.At, m.Report)
}

func asJSON(text string, indented bool) (string, error) {
	var value any
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		return "", err
	}
	if indented {
		encoded, err := json.MarshalIndent(value, "", "  ")
		return string(encoded), err
	}
	encoded, err := json.Marshal(value)
	return string(encoded), err
}
