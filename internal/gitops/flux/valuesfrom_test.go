package flux

import (
	"github.com/kply/kply/internal/helm/values"
	"github.com/kply/kply/internal/kustomize/settings"

	"encoding/json"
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
		before, err := values.OfJSON([]byte(c.before), nil)
		if err != nil {
			t.Fatal(err)
		}
		got := fails
		from := valuesSource{TargetPath: settings.Text{Value: c.path}, Literal: c.literal}
		if new(Controller).setTarget(before, from, settings.Text{Value: c.text}) == nil {
			text, _ := json.Marshal(before.Plain(nil))
			got = string(text)
		}
		if got != c.want {
			t.Errorf("%s=%q in %s: got %s, want %s", c.path, c.text, c.before, got, c.want)
		}
	}
}
