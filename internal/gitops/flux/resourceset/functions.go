package resourceset

import (
	"strings"
	"sync"
	"unicode"

	"github.com/kply/kply/internal/gitops"
	"github.com/kply/kply/internal/gitops/gotemplates"
	"github.com/kply/kply/internal/helm/gotemplate"
	"github.com/kply/kply/internal/support/source"
)

const leftDelimiter = "<<"

// notInSlimSprig lists the functions of sprig that the operator's library leaves out.
const notInSlimSprig = `abbrev abbrevboth add1f addf bcrypt buildCustomCert camelcase decryptAES deepCopy derivePassword divf encryptAES
	genCA genCAWithKey genPrivateKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey htpasswd initials
	kebabcase merge mergeOverwrite mulf mustDeepCopy mustMerge mustMergeOverwrite nospace randAlpha randAlphaNum randAscii randBytes
	randNumeric semver semverCompare sha512sum shuffle snakecase subf swapcase untitle uuidv4 wrap wrapWith`

var dialect = sync.OnceValue(func() gotemplate.Dialect {
	all := gotemplates.Functions()
	for name := range strings.FieldsSeq(notInSlimSprig) {
		delete(all, name)
	}
	all["slugify"] = gotemplate.Priced(gotemplate.Linear(30, 12), slugify)
	// Each run has its own.
	all["inputs"] = gotemplate.Constant(func() map[string]any { return nil })
	return gotemplate.Dialect{Functions: all, Left: leftDelimiter, Right: ">>", MissingKey: "error"}
})

// slugify makes the value of a label: words in lower case with dashes between, as many as fit.
func slugify(text string) (string, error) {
	const maxLength = 63
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return "", gitops.Lackf(source.Pos{}, "kply does not know how slugify spells what is not ASCII").
			Hint("give the input its slug as another field")
	}
	text = strings.NewReplacer("&", "and", "@", "at", `"`, "", "'", "").Replace(strings.ToLower(text))
	words := strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slug := strings.Trim(strings.Join(words, "-"), "-_")
	if len(slug) <= maxLength {
		return slug, nil
	}
	if dash := strings.LastIndexByte(slug[:maxLength+1], '-'); dash >= 0 {
		return slug[:dash], nil
	}
	return slug[:maxLength], nil
}
