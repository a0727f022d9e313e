package jsonschema_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kply/kply/internal/helm/jsonschema"
)

// spy is the library's way to other documents. It has none.
type spy struct{ asked []string }

func (s *spy) Load(url string) (any, error) {
	s.asked = append(s.asked, url)
	return nil, errors.New("there is none")
}

// compileAsHelm returns nil for a schema that Helm refuses, and the URLs that it would open.
func compileAsHelm(t *testing.T, text []byte) (*library.Schema, []string) {
	t.Helper()
	const place = "file:///values.schema.json"
	document, err := library.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	loader := new(spy)
	compiler := library.NewCompiler()
	compiler.UseLoader(loader)
	if err := compiler.AddResource(place, document); err != nil {
		t.Fatal(err)
	}
	compiled, _ := compiler.Compile(place)
	return compiled, loader.asked
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...any) any { return choices[g.IntN(len(choices))] }

func (g generator) key() string { return g.pick("a", "b", "c", "ab").(string) }

func (g generator) value(depth int) any {
	switch choice := g.IntN(4); {
	case depth > 0 && choice == 0:
		list := []any{}
		for range g.IntN(4) {
			list = append(list, g.value(depth-1))
		}
		return list
	case depth > 0 && choice < 3:
		object := map[string]any{}
		for range g.IntN(4) {
			object[g.key()] = g.value(depth - 1)
		}
		return object
	}
	return g.pick(nil, true, false, 0.0, 1.0, int64(2), 0.3, -4.0, "", "a", "abc", "é", "10.0.0.1")
}

func (g generator) schemas(depth int) any {
	list := []any{g.schema(depth)}
	for range g.IntN(3) {
		list = append(list, g.schema(depth))
	}
	return list
}

func (g generator) schema(depth int) any {
	if g.IntN(12) == 0 {
		return g.pick(true, false)
	}
	s := map[string]any{}
	for range 1 + g.IntN(3) {
		if depth > 0 && g.IntN(5) < 3 {
			g.addApplicator(s, depth-1)
		} else {
			g.addAssertion(s)
		}
	}
	return s
}

func (g generator) addApplicator(s map[string]any, depth int) {
	switch g.IntN(7) {
	case 0, 1:
		s[g.pick("properties", "properties", "patternProperties", "dependencies", "dependentSchemas").(string)] =
			map[string]any{g.key(): g.schema(depth), g.key(): g.schema(depth)}
	case 2, 3:
		s[g.pick("allOf", "anyOf", "oneOf", "allOf", "anyOf", "oneOf", "prefixItems", "items").(string)] = g.schemas(depth)
	case 4:
		s["if"] = g.schema(depth)
		s[g.pick("then", "else").(string)] = g.schema(depth)
	default:
		s[g.pick("not", "items", "additionalItems", "additionalProperties", "propertyNames", "contains",
			"unevaluatedProperties", "unevaluatedItems").(string)] = g.schema(depth)
	}
}

func (g generator) addAssertion(s map[string]any) {
	switch g.IntN(12) {
	case 0, 1:
		s["type"] = g.pick("object", "array", "string", "integer", "number", "null", []any{"boolean", "object"})
	case 2:
		s["enum"] = []any{g.value(1), g.value(0), g.value(0)}
	case 3:
		s["const"] = g.value(1)
	case 4:
		s["required"] = []any{g.key()}
	case 5:
		s[g.pick("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains").(string)] = g.IntN(3)
	case 6:
		s[g.pick("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf").(string)] = g.pick(0.1, 1, 2)
	case 7:
		s[g.pick("pattern", "format").(string)] = g.pick("^a", "ipv4", "c$")
	case 8:
		s[g.pick("dependencies", "dependentRequired").(string)] = map[string]any{g.key(): []any{g.key()}}
	case 9:
		s["uniqueItems"] = true
	case 10:
		s["$ref"] = g.pick("#/definitions/d", "#/definitions/d", "#/kept/0")
	default:
		if g.IntN(4) == 0 { // Most of these are malformed.
			s[g.pick("type", "required", "enum", "title", "examples", "minimum", "exclusiveMinimum", "minLength", "items", "properties", "$defs",
				"allOf", "uniqueItems", "$comment", "readOnly", "deprecated", "pattern", "default", "multipleOf").(string)] = g.value(1)
		}
	}
}

func (g generator) draft() any {
	return g.pick("http://json-schema.org/draft-04/schema#", "http://json-schema.org/draft-06/schema#", "https://json-schema.org/draft-07/schema",
		"https://json-schema.org/draft/2019-09/schema", "https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/schema#")
}

func marshal(t *testing.T, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func isValid(t *testing.T, s *jsonschema.Schema, value any) bool {
	t.Helper()
	verdict, err := s.Validate(value)
	if err != nil {
		t.Fatal(err)
	}
	return len(verdict.Violations) == 0
}

func TestVerdictsAreThoseOfHelm(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	var compiled, valid, invalid int
	for range 4000 {
		root, ok := g.schema(3).(map[string]any)
		if !ok {
			continue
		}
		root["$schema"] = g.draft()
		root["definitions"] = map[string]any{"d": map[string]any{"properties": map[string]any{"a": g.schema(1)}}}
		root["kept"] = []any{map[string]any{"items": g.schema(0)}}
		text := marshal(t, root)
		want, _ := compileAsHelm(t, text)
		got, err := jsonschema.Compile(text, jsonschema.Options{})
		if (err == nil) != (want != nil) {
			t.Fatalf("%s: got the error %v, and Helm takes it: %v", text, err, want != nil)
		}
		if err != nil {
			continue
		}
		compiled++
		for range 12 {
			value := g.value(3)
			wantErr := want.Validate(value)
			if isValid(t, got, value) != (wantErr == nil) {
				t.Fatalf("%s on %s: Helm says %v", text, marshal(t, value), wantErr)
			}
			if wantErr == nil {
				valid++
			} else {
				invalid++
			}
		}
	}
	if compiled < 2000 || valid < 5000 || invalid < 5000 {
		t.Errorf("only %d schemas compiled, with %d valid values and %d others", compiled, valid, invalid)
	}
}

func TestFormatsAreThoseOfHelm(t *testing.T) {
	samples := strings.Fields(`a a.b a..b -a a- a.b. a_b 1.2.3 1.2.3-a.01 1.2.3-a+b.c 01.2.3 1.2.3.4 1.2.3.256 1.2.3.04 ::1 ::1%a 1::2::3 ::ffff:1.2.3.4
		a@b.c a@ @b a.@b "a@b"@c a@[1.2.3.4] a@[IPv6:::1] a@b@c a(@b 2001-02-03 2001-02-30 2001-2-3 10:00:00Z 10:00:00 10:00:00.5+01:00 1:00:00.1Z 23:59:60Z
		10:00:60Z 24:00:00Z 10:00:00+24:00 2001-02-03T10:00:00Z 2001-02-03t10:00:00z 2001-02-03T10:00 P1D P PT P1DT PT1H1S P1W P1Y1W P1M1Y 1D
		2001-02-03T10:00:00Z/P1D P1D/P1D /a/b /a~2 /a~0 0/a 1# 01/a http://a/b http://[::1]/ http://::1/ //a a:b \a % http://a/{b} http://a/{b ( [a-z]+
		123e4567-e89b-12d3-a456-426614174000 123e4567e89b12d3a456426614174000`)
	for format := range strings.FieldsSeq(`json-pointer relative-json-pointer uuid semver duration period hostname email ipv4 ipv6 date time date-time
		uri iri uri-reference iri-reference uri-template regex unknown`) {
		text := fmt.Appendf(nil, `{"$schema": "http://json-schema.org/draft-07/schema#", "format": %q}`, format)
		want, _ := compileAsHelm(t, text)
		got, err := jsonschema.Compile(text, jsonschema.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, sample := range append(samples, "", "a b") {
			if wantErr := want.Validate(sample); isValid(t, got, sample) != (wantErr == nil) {
				t.Errorf("%q as %s: Helm says %v", sample, format, wantErr)
			}
		}
	}
}

func TestMayReachOutMissesNothingThatHelmOpens(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	var part func(depth int) map[string]any
	part = func(depth int) map[string]any {
		s := map[string]any{}
		for range g.IntN(3) {
			keyword := g.pick("$ref", "$ref", "$dynamicRef", "$recursiveRef", "$id", "id", "$schema", "$anchor").(string)
			s[keyword] = g.pick("#", "#/not", "#/examples/0", "#/definitions/a", "#a", "", "a", "a.json", "http://a.example/s#/not",
				"file:///s", "urn:a:b", g.draft())
		}
		if depth > 0 {
			s["not"] = part(depth - 1)
			s["examples"] = []any{part(depth - 1)}
			s["definitions"] = map[string]any{"a": part(depth - 1)}
		}
		return s
	}
	var opened, trusted int
	for range 6000 {
		text := marshal(t, part(g.IntN(2)))
		_, asked := compileAsHelm(t, text)
		if jsonschema.MayReachOut(text) {
			opened += len(asked)
			continue
		}
		trusted++
		if asked != nil {
			t.Fatalf("%s makes Helm open %v", text, asked)
		}
	}
	if opened < 500 || trusted < 500 {
		t.Errorf("only %d documents were opened, and %d schemas trusted", opened, trusted)
	}
}

func TestOtherDocuments(t *testing.T) {
	served := map[string]string{
		"https://a.example/port.json":  `{"$ref": "limit.json#/$defs/most"}`,
		"https://a.example/limit.json": `{"$defs": {"most": {"maximum": 9}}}`,
		"https://a.example/file.json":  `{"$ref": "file:///etc/passwd"}`,
	}
	fetch := func(url string) ([]byte, error) {
		if served[url] == "" {
			return nil, errors.New("not served")
		}
		return []byte(served[url]), nil
	}
	for text, want := range map[string]string{
		`{"$ref": "https://a.example/port.json"}`:                       "{[{[] false expected at most 9 []}] []}",
		`{"$id": "https://a.example/own.json", "$ref": "port.json"}`:    "{[{[] false expected at most 9 []}] []}",
		`{"not": {"$ref": "https://b.example/#/a"}}`:                    "{[] [{https://b.example/ not served}]}",
		`{"oneOf": [true, {"$ref": "https://b.example/"}]}`:             "{[] [{https://b.example/ not served}]}",
		`{"properties": {"a": {"$ref": "https://b.example/"}}}`:         "{[] []}",
		`{"$ref": "a", "$defs": {"a": {"$id": "a", "type": "string"}}}`: "{[{[] false expected a string, found a number []}] []}",
		`{"$ref": "https://a.example/file.json"}`:                       "outside the chart",
		`{"$ref": "other.json"}`:                                        "outside the chart",
		`{"$schema": "FILE:///etc/passwd"}`:                             "outside the chart",
		`{"$dynamicRef": "ftp://a.example/"}`:                           "no http or https URL",
		`{"$ref": "#"}`:                                                 "without end",
		`{"properties": {"a": {"items": [{}]}}}`:                        "expected a schema at #/properties/a/items",
	} {
		var verdict jsonschema.Verdict
		s, err := jsonschema.Compile([]byte(text), jsonschema.Options{Fetch: fetch})
		if err == nil {
			verdict, err = s.Validate(10.0)
		}
		if got := fmt.Sprint(verdict, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestReferencesThatMultiplyAreStopped(t *testing.T) {
	definitions := map[string]any{"60": true}
	for i := range 60 {
		next := map[string]any{"$ref": fmt.Sprint("#/$defs/", i+1)}
		definitions[fmt.Sprint(i)] = map[string]any{"allOf": []any{next, next}}
	}
	s, err := jsonschema.Compile(marshal(t, map[string]any{"$ref": "#/$defs/0", "$defs": definitions}), jsonschema.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.Validate(nil); err == nil {
		t.Error("got no error")
	}
}
