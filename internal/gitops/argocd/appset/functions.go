package appset

import (
	"errors"
	"strings"
	"sync"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/support/source"
)

// functions returns what Argo CD offers a template. None reaches the host, and each gives the same answer every time.
var functions = sync.OnceValue(func() gotemplate.Library {
	all := gotemplate.Sprig()
	all["normalize"] = gotemplate.Priced(gotemplate.Linear(30, 4), normalize)
	all["slugify"] = gotemplate.Priced(gotemplate.Linear(30, 4).Plus(5000), slugify)
	all["toYaml"] = gotemplate.Priced(gotemplate.Encoding, toYAML)
	all["fromYaml"] = gotemplate.Priced(gotemplate.DecodingYAML, fromYAML)
	all["fromYamlArray"] = gotemplate.Priced(gotemplate.DecodingYAML, fromYAMLArray)
	for name := range strings.FieldsSeq(unrepeatable) {
		all[name] = gotemplate.Constant(func(...any) (any, error) {
			return nil, gitops.Lackf(source.Pos{}, "what %s gives depends on chance or on the clock", name).
				Hint("write the value out: Argo CD too would change the Application again and again")
		})
	}
	return all
})

const unrepeatable = `now ago date dateInZone date_in_zone htmlDate htmlDateInZone durationRound
	randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd encryptAES
	genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`

// slugify takes a name, after an optional length and whether to cut only at a dash.
func slugify(args ...any) (string, error) {
	name, length, atDash, ok := "", 50, true, true
	for i := 0; i < len(args) && ok; i++ {
		switch i {
		case len(args) - 1:
			name, ok = args[i].(string)
		case 0:
			length, ok = args[i].(int)
		case 1:
			atDash, ok = args[i].(bool)
		}
	}
	if !ok || length < 0 {
		return "", errors.New("expected [LENGTH [BOOLEAN]] NAME")
	}
	if name = normalize(name); !atDash {
		name = name[:min(length, len(name))]
	}
	slug := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' }), "-")
	if length == 0 || len(slug) <= length {
		return slug, nil
	}
	if dash := strings.LastIndexByte(slug[:length+1], '-'); dash >= 0 {
		length = dash
	}
	return slug[:length], nil
}

func toYAML(value any) (string, error) {
	data, err := sigsyaml.Marshal(value)
	return strings.TrimSuffix(string(data), "\n"), err
}

func fromYAML(text string) (map[string]any, error) {
	var read map[string]any
	err := sigsyaml.Unmarshal([]byte(text), &read)
	if read == nil {
		read = map[string]any{}
	}
	return read, err
}

func fromYAMLArray(text string) ([]any, error) {
	var read []any
	err := sigsyaml.Unmarshal([]byte(text), &read)
	return append([]any{}, read...), err
}
