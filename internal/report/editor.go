package report

import (
	"fmt"
	"strings"

	"github.com/kply/kply/internal/inspect"
	"github.com/kply/kply/internal/support/source"
)

// What fits in a window beside the cursor.
const (
	hoverSubjects = 5
	hoverValues   = 8
	hoverNames    = 6
	hoverLines    = 15
)

// Hover returns one as Markdown. urlOf gives the address of a place, or "" if it has none.
func Hover(hover *inspect.Hover, urlOf func(source.Location) string) string {
	var parts []string
	for _, subject := range hover.Subjects[:min(len(hover.Subjects), hoverSubjects)] {
		parts = append(parts, hoverSubject(subject, urlOf))
	}
	if more := len(hover.Subjects) - hoverSubjects; more > 0 {
		parts = append(parts, "It reaches "+Counted(more, "more field")+".")
	}
	if hover.NotRendered != nil {
		parts = append(parts, "Not known in what does not render: "+codeSpans(hover.NotRendered)+".")
	}
	return strings.Join(parts, "\n\n")
}

func hoverSubject(subject *inspect.Subject, urlOf func(source.Location) string) string {
	heading := codeSpan(subject.Name)
	absent := "not set"
	if subject.Object != "" {
		heading += " of " + codeSpan(subject.Object)
		absent = "removed"
	}
	lines := []string{heading, ""}
	for _, value := range subject.Values[:min(len(subject.Values), hoverValues)] {
		where := "in " + codeSpans(value.In) + setAt(value.SetAt, urlOf)
		switch {
		case value.Text == "":
			lines = append(lines, "- "+absent+" "+where)
		case strings.Contains(value.Text, "\n"):
			lines = append(lines, "- "+where+":", indentedBlock(value.Text))
		default:
			lines = append(lines, "- "+codeSpan(value.Text)+" "+where)
		}
	}
	if more := len(subject.Values) - hoverValues; more > 0 {
		lines = append(lines, "- and "+Counted(more, "more value"))
	}
	return strings.Join(lines, "\n")
}

func setAt(places []source.Location, urlOf func(source.Location) string) string {
	var links []string
	for _, at := range places {
		link := codeSpan(at.String())
		if url := urlOf(at); url != "" {
			link = "[" + link + "](<" + url + ">)"
		}
		links = append(links, link)
	}
	if links == nil {
		return ""
	}
	return ", by " + FirstOf(links, hoverNames)
}

func codeSpans(names []string) string {
	spans := make([]string, len(names))
	for i, name := range names {
		spans[i] = codeSpan(name)
	}
	return FirstOf(spans, hoverNames)
}

// indentedBlock returns YAML in a fence, as part of a list item.
func indentedBlock(text string) string {
	lines := strings.Split(text, "\n")
	if more := len(lines) - hoverLines; more > 0 {
		lines = append(lines[:hoverLines], "# and "+Counted(more, "more line"))
	}
	fence := backticksAround(text, 3)
	return "  " + fence + "yaml\n  " + strings.Join(lines, "\n  ") + "\n  " + fence
}

// Outputs returns a YAML stream of some, each under a comment with its name.
func Outputs(outputs []inspect.Output) string {
	var stream strings.Builder
	for _, output := range outputs {
		fmt.Fprintf(&stream, "# %s: ", OneLine(output.Name))
		if len(output.Errors) == 0 {
			stream.WriteString(Counted(len(output.Objects), "object") + "\n")
		} else {
			stream.WriteString("not rendered\n")
		}
		for _, d := range output.Errors {
			fmt.Fprintf(&stream, "#   %s\n", OneLine(d.String()))
		}
		for _, object := range output.Objects {
			stream.WriteString("---\n" + object + "\n")
		}
	}
	return stream.String()
}
