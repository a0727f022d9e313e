package gotemplates

import (
	"strings"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/support/source"
)

// Functions returns a new Library of sprig's functions and toYaml. None reaches the host, and each gives the same answer every time.
func Functions() gotemplate.Library {
	all := gotemplate.Sprig()
	all["toYaml"] = gotemplate.Priced(gotemplate.Encoding, toYAML)
	for name := range strings.FieldsSeq(unrepeatable) {
		all[name] = gotemplate.Constant(func(...any) (any, error) {
			return nil, gitops.Lackf(source.Pos{}, "what %s gives depends on chance or on the clock", name).
				Hint("write the value out: the controller too would change the object again and again")
		})
	}
	return all
}

const unrepeatable = `now ago date dateInZone date_in_zone htmlDate htmlDateInZone durationRound
	randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd encryptAES
	genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`

func toYAML(value any) (string, error) {
	data, err := sigsyaml.Marshal(value)
	return strings.TrimSuffix(string(data), "\n"), err
}
