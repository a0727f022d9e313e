package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestManualLinks wants every link to lead to a file and a heading, and every page to be in the README.
func TestManualLinks(t *testing.T) {
	pages := manualPages(t)
	readme := filepath.Join(manualDir, "../README.md")
	for _, name := range pages {
		if !strings.Contains(readFile(t, readme), "](docs/"+name+")") {
			t.Errorf("the README does not link to %s", name)
		}
	}
	localLink := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, name := range append(pages, "../README.md", "../CHANGELOG.md", "../examples/README.md") {
		page := filepath.Join(manualDir, name)
		for _, link := range localLink.FindAllStringSubmatch(proseOf(t, page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(t, target), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}

// proseOf returns a page without its fenced blocks.
func proseOf(t *testing.T, page string) string {
	return fenced("[a-z]*").ReplaceAllString(readFile(t, page), "")
}

// anchorsOf returns the names that GitHub gives to the headings of a page.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(proseOf(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}
