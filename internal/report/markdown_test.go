package report

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func randomBlocks(r *rand.Rand, part int) []markdownBlock {
	scale := func(choices ...int) int { return r.IntN(choices[r.IntN(len(choices))]) }
	blocks := make([]markdownBlock, scale(2, 5, 60))
	for i := range blocks {
		blocks[i] = markdownBlock{
			heading: fmt.Sprintf("%d.%d %s", part, i, strings.Repeat("h", scale(10, 390))),
			folded:  []string{"", "more"}[r.IntN(2)],
		}
		for range scale(3, 3, 3, 100) {
			blocks[i].lines = append(blocks[i].lines, "+ "+strings.Repeat([]string{"x", "`", "é"}[r.IntN(3)], scale(40, 40, 40, 40, 2000)))
		}
	}
	return blocks
}

// Whatever the report, it fits, closes its fences, starts every part, spares the last, and says so if anything is cut.
func TestMarkdownFitsAComment(t *testing.T) {
	cut, fence := map[bool]int{}, regexp.MustCompile("(?m)^```+$")
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		parts := [][]markdownBlock{randomBlocks(r, 0), randomBlocks(r, 1), randomBlocks(r, 2), randomBlocks(r, 3)}
		whole, text := fitMarkdown(1<<30, parts[:3], parts[3]), fitMarkdown(commentLimit, parts[:3], parts[3])
		cut[text != whole]++
		if len(text) > commentLimit || !utf8.ValidString(text) || len(fence.FindAllString(text, -1))%2 != 0 {
			t.Errorf("seed %d: the %d bytes are too many, or malformed", seed, len(text))
		}
		if (text != whole) != (len(whole) > commentLimit) || (text != whole) != strings.Contains(text, "**Cut to fit a comment:** ") {
			t.Errorf("seed %d: %d bytes of %d are left, and it ends with %q", seed, len(text), len(whole), text[max(len(text)-200, 0):])
		}
		if last := fitMarkdown(1<<30, nil, parts[3]); len(last) < 54_000 && !strings.Contains(text, last) {
			t.Errorf("seed %d: the last part is cut, though it has only %d bytes", seed, len(last))
		}
		for i, part := range parts {
			if len(part) > 0 && !strings.Contains(text, fmt.Sprintf("#### %d.0 ", i)) {
				t.Errorf("seed %d: part %d is crowded out", seed, i)
			}
		}
	}
	if min(cut[true], cut[false]) < 10 {
		t.Errorf("that is too one-sided to show much: %v", cut)
	}
}
