package yamlpath

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Parse reads a path. The empty path is the root.
//
//	spec.replicas  .spec.replicas            keys
//	labels.[a.b]  labels["a.b"]  labels.a\.b  a key with dots; quotes take any key
//	args.0  args[0]  args.-                   an item by its number, or the last
//	env.[name=A]  ports[port=53,protocol=UDP]  args[=-v]  an item by its content
//	/spec/args/0                              a JSON pointer
func Parse(text string) (Path, error) {
	if pointer, ok := strings.CutPrefix(text, "/"); ok {
		return parsePointer(pointer), nil
	}
	var path Path
	for p := (parser{text}); p.rest != ""; {
		if !p.skip(".") && len(path) > 0 && p.rest[0] != '[' {
			return nil, fmt.Errorf("field path %q: expected . or [ before %q", text, p.rest)
		}
		step, err := p.step()
		if err != nil {
			return nil, fmt.Errorf("field path %q: %w", text, err)
		}
		path = append(path, step)
	}
	return path, nil
}

func parsePointer(pointer string) Path {
	keys := strings.Split(pointer, "/")
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")
	}
	return Of(keys...)
}

type parser struct{ rest string }

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) take(length int) (taken string) {
	taken, p.rest = p.rest[:length], p.rest[length:]
	return taken
}

func (p *parser) step() (Step, error) {
	if p.skip("[") {
		return p.inBrackets()
	}
	end := 0
	for end < len(p.rest) && p.rest[end] != '[' && (p.rest[end] != '.' || end > 0 && p.rest[end-1] == '\\') {
		end++
	}
	if end == 0 {
		return Step{}, errors.New("expected a key after each dot")
	}
	return Step{Key: strings.ReplaceAll(p.take(end), `\.`, ".")}, nil
}

func (p *parser) inBrackets() (Step, error) {
	quoted := isQuoted(p.rest)
	key, err := p.word(endsKey)
	if err == nil && p.skip("]") {
		_, isNumber := number(key)
		return Step{Key: key, numbered: isNumber && !quoted}, nil
	}
	var selector Selector
	for err == nil && p.skip("=") {
		var value string
		value, err = p.word(endsValue)
		selector = append(selector, Field{key, value})
		if err == nil && p.skip("]") {
			return Step{Selector: selector}, nil
		}
		if err != nil || !p.skip(",") {
			break
		}
		key, err = p.word(endsKey)
	}
	if err == nil {
		err = errors.New("expected [key], [number] or [key=value] with its closing bracket")
	}
	return Step{}, err
}

// word reads a key or a value inside brackets.
func (p *parser) word(ends func(rest string) bool) (string, error) {
	if !isQuoted(p.rest) {
		return p.take(plainLength(p.rest, ends)), nil
	}
	if quoted, err := strconv.QuotedPrefix(p.rest); err == nil && p.rest[0] == '"' {
		return strconv.Unquote(p.take(len(quoted)))
	}
	if word, rest, closed := strings.Cut(p.rest[1:], "'"); closed && p.rest[0] == '\'' {
		p.rest = rest
		return word, nil
	}
	return "", errors.New("a quote is not closed, or holds a bad escape")
}

func isQuoted(text string) bool { return text != "" && (text[0] == '"' || text[0] == '\'') }

// plainLength returns how much of text is one word without quotes. Brackets that
// pair up are part of it, as in the key servers[0].url.
func plainLength(text string, ends func(rest string) bool) int {
	depth := 0
	for i := range len(text) {
		switch {
		case text[i] == '[':
			depth++
		case text[i] == ']' && depth > 0:
			depth--
		case text[i] == ']' || depth == 0 && ends(text[i:]):
			return i
		}
	}
	return len(text)
}

func endsKey(rest string) bool { return rest[0] == '=' }

// endsValue takes a comma for part of the value, unless another field follows it.
func endsValue(rest string) bool {
	next, isComma := strings.CutPrefix(rest, ",")
	return isComma && (isQuoted(next) || strings.HasPrefix(strings.TrimLeftFunc(next, inName), "="))
}

// isName reports whether a selector can have key without quotes.
func isName(key string) bool { return strings.TrimLeftFunc(key, inName) == "" }

func inName(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("_-./$", r)
}

func number(key string) (int, bool) {
	n, err := strconv.ParseUint(key, 10, 31)
	return int(n), err == nil
}
