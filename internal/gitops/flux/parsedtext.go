package flux

import (
	"errors"
	"sync"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"
)

// parsedText is a text with variables. To parse one costs far more than to evaluate it, so each form is made once, on first use.
type parsedText struct {
	// envsubst does not show the tree of a template.
	template func() (*envsubst.Template, error)
	tree     func() (*parse.Tree, error)
	// names returns the variables in order. A text that does not parse has none.
	names func() []string
}

// longestShared bounds the texts that units share. Those that recur are short, such as ${APP}.
const longestShared = 200

func (c *Controller) parse(text string) *parsedText {
	if len(text) > longestShared {
		return newParsedText(text)
	}
	return c.texts.Get(text, func() (*parsedText, bool) { return newParsedText(text), true })
}

func newParsedText(text string) *parsedText {
	t := new(parsedText)
	t.template = sync.OnceValues(func() (*envsubst.Template, error) { return envsubst.Parse(text) })
	t.tree = sync.OnceValues(func() (*parse.Tree, error) { return parse.Parse(text) })
	t.names = sync.OnceValue(t.listNames)
	return t
}

func (t *parsedText) listNames() (names []string) {
	_, _ = t.evaluate(func(name string) (string, bool) {
		names = append(names, name)
		return "", true
	})
	return names
}

// evaluate guards against envsubst, which panics on a substring of negative length, as shell scripts have them.
func (t *parsedText) evaluate(lookUp func(name string) (value string, isSet bool)) (result string, err error) {
	template, err := t.template()
	if err != nil {
		return "", err
	}
	defer func() {
		if recover() != nil {
			err = errors.New("an expression makes Flux crash, as a negative length in ${NAME:0:-1} does")
		}
	}()
	return template.Execute(lookUp)
}
