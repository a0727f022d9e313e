package helmindex

import "strings"

// runSize is the length after which a run of versions ends with the next version.
const runSize = 256 << 10

// cut returns the text of each chart's list of versions, in runs of whole versions.
// It returns nil unless the text is laid out in blocks, as helm and its like write it:
//
//	entries:
//	  web:
//	  - version: 1.0.0
//
// A cut that falls within quotes or brackets leaves a run that cannot be parsed, so it is never taken for an answer.
func cut(text string) map[string][]string {
	c := cutter{text: text, runs: map[string][]string{}}
	isInEntries := false
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		content = strings.TrimSpace(content)
		switch {
		case content == "" || content[0] == '#':
		case indent == 0:
			c.endChart()
			isInEntries = content == "entries:"
		case isInEntries && !c.take(content, indent):
			return nil
		}
		c.offset += len(line)
	}
	c.endChart()
	if len(c.runs) == 0 {
		return nil
	}
	return c.runs
}

// cutter goes through the lines under entries.
type cutter struct {
	text string
	runs map[string][]string
	// offset is where the current line starts, and start where the current run does.
	offset, start int

	chart string
	// nameIndent is that of all charts' names, and itemIndent that of the current chart's versions. Each is 0 until it is known.
	nameIndent, itemIndent int
}

// take reports whether a line fits the layout.
func (c *cutter) take(content string, indent int) bool {
	if c.nameIndent == 0 {
		c.nameIndent = indent
	}
	isItem := content == "-" || strings.HasPrefix(content, "- ")
	switch {
	case indent == c.nameIndent && !isItem:
		return c.startChart(content)
	case indent < c.nameIndent || c.chart == "":
		return false
	case c.itemIndent == 0:
		c.itemIndent = indent
		c.start = c.offset
		return isItem
	case indent == c.itemIndent && isItem && c.offset-c.start >= runSize:
		c.endRun()
	}
	return indent >= c.itemIndent
}

func (c *cutter) startChart(line string) bool {
	c.endChart()
	name, isKey := strings.CutSuffix(strings.TrimSuffix(line, " []"), ":")
	c.chart = strings.Trim(name, `"'`)
	_, isRepeated := c.runs[c.chart]
	c.runs[c.chart] = nil
	return isKey && !isRepeated && !strings.ContainsAny(c.chart, ` \"'&*!{[`)
}

func (c *cutter) endChart() {
	if c.itemIndent > 0 {
		c.endRun()
	}
	c.chart = ""
	c.itemIndent = 0
}

func (c *cutter) endRun() {
	c.runs[c.chart] = append(c.runs[c.chart], c.text[c.start:c.offset])
	c.start = c.offset
}
