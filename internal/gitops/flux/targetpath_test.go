package flux

import (
	"encoding/json"
	"slices"
	"testing"
)

// Unless they are literal or pass a limit, the results are those of flux debug helmrelease --show-values.
func TestTargetPath(t *testing.T) {
	const fails = "fails"
	for _, c := range []struct {
		before, path, text string
		literal            bool
		want               string
	}{
		{`{}`, "k", "3", false, `{"k":3}`},
		{`{}`, "k", "-4", false, `{"k":-4}`},
		{`{}`, "k", "0", false, `{"k":0}`},
		{`{}`, "k", "007", false, `{"k":"007"}`},
		{`{}`, "k", "1.5", false, `{"k":"1.5"}`},
		{`{}`, "k", "TRUE", false, `{"k":true}`},
		{`{}`, "k", "null", false, `{"k":null}`},
		{`{}`, "k", "", false, `{"k":""}`},
		{`{}`, "k", "x\n", false, `{"k":"x\n"}`},
		{`{}`, "k", `"3"`, false, `{"k":"3"}`},
		{`{}`, "k", `'true'`, false, `{"k":"true"}`},
		{`{}`, "k", `""x""`, false, `{"k":"x"}`},
		{`{}`, "k", "a=b", false, `{"k":"a=b"}`},
		{`{}`, "k", `a\b`, false, `{"k":"ab"}`},
		{`{}`, "k", `a\,b`, false, `{"k":"a,b"}`},
		{`{}`, "k", "a,", false, `{"k":"a"}`},
		{`{}`, "k", "a,b=c", false, `{"b":"c","k":"a"}`},
		{`{}`, "k", "a,b", false, fails},
		{`{}`, "k", `"a,b"`, false, fails},
		{`{}`, "k", "{a,2}", false, `{"k":["a",2]}`},
		{`{}`, "k", `"{a,2}"`, false, `{"k":["a","2"]}`},
		{`{}`, "k", `{"a": 1}`, false, `{"k":["\"a\": 1"]}`},
		{`{}`, "k", "{a", false, fails},
		{`{}`, `a\.b.c`, "x", false, `{"a.b":{"c":"x"}}`},
		{`{}`, "a[2][1]", "x", false, `{"a":[null,null,[null,"x"]]}`},
		{`{"a":[1,{"c":2},3]}`, "a[1].b", "x", false, `{"a":[1,{"b":"x","c":2},3]}`},
		{`{"a":"s"}`, "a.b", "x", false, fails},
		{`{"a":null}`, "a.b", "x", false, fails},
		{`{}`, "a[99999999]", "x", false, fails},
		{`{}`, `a\.b`, `"a,b" {c}`, true, `{"a.b":"\"a,b\" {c}"}`},
	} {
		var v values
		if err := json.Unmarshal([]byte(c.before), &v); err != nil {
			t.Fatal(err)
		}
		got := fails
		if (setting{c.path, c.text, c.literal, func(value any) any { return value }}).into(v) == nil {
			text, _ := json.Marshal(v)
			got = string(text)
		}
		if got != c.want {
			t.Errorf("%s=%q in %s: got %s, want %s", c.path, c.text, c.before, got, c.want)
		}
	}
}

func TestIntegersAreSetByTheirPaths(t *testing.T) {
	got := integersIn(map[string]any{"a.b": []any{1.0, map[string]any{"c,d": int64(7)}}, "e": "8"}, "")
	if want := []string{`a\.b[1].c\,d=7`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
