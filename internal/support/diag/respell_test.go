package diag_test

import (
	"testing"

	"github.com/kply/kply/internal/support/diag"
)

func TestRespellingIsOfferedOnlyIfItIsSure(t *testing.T) {
	meant := func(word string) string { return diag.DidYouMean(word+"x", []string{word}) }
	for _, c := range []struct {
		line       string
		start, end int
		hint       string
		want       diag.Respelling
	}{
		{"é: {replcas: 1}", 5, 12, meant("replicas"), diag.Respelling{Column: 5, Written: "replcas", Meant: "replicas"}},
		{"- ../apps/wroker.yaml", 3, 22, meant("worker.yaml"), diag.Respelling{Column: 11, Written: "wroker.yaml", Meant: "worker.yaml"}},
		{"{name: setings, key: setting}", 8, 15, meant("settings"), diag.Respelling{Column: 8, Written: "setings", Meant: "settings"}},
		{"name: harbuor # harbor", 0, 0, `did you mean Deployment "harbour"?`, diag.Respelling{Column: 7, Written: "harbuor", Meant: "harbour"}},
		{"url: ${DOMIAN}/${DOMAN}", 6, 24, meant("DOMAIN"), diag.Respelling{}},
		{"name: other", 7, 12, meant("settings"), diag.Respelling{}},
		{"name: setings", 7, 14, "correct the name", diag.Respelling{}},
		{"", 0, 0, meant("settings"), diag.Respelling{}},
	} {
		d := diag.Diagnostic{Source: c.line, EndColumn: c.end, Hint: c.hint}
		d.Column = c.start
		if got, isSure := diag.RespellingOf(d); got != c.want || isSure != (c.want.Meant != "") {
			t.Errorf("%q gives %+v", c.line, got)
		}
	}
}
