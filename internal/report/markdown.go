package report

import (
	"fmt"
	"slices"
	"strings"
)

// markdownBlock is a heading and some lines. Users' text is safe in it: the
// heading must have it in code spans, and the lines get a fence that it cannot close.
type markdownBlock struct {
	heading, language string
	// folded, if set, is what shows in place of the lines until they are unfolded.
	folded string
	lines  []string
}

func (b markdownBlock) String() string {
	heading := "\n#### " + b.heading + "\n"
	if len(b.lines) == 0 {
		return heading
	}
	text := strings.Join(b.lines, "\n") + "\n"
	fence := backticksAround(text, 3)
	text = "\n" + fence + b.language + "\n" + text + fence + "\n"
	if b.folded != "" {
		text = "\n<details><summary>" + b.folded + "</summary>\n" + text + "\n</details>\n"
	}
	return heading + text
}

const (
	// longestLine is what is kept of a line in a block that has to be cut.
	longestLine = 300
	// smallestBlock is the least room that a block is cut to. A heading and a line fit in it.
	smallestBlock = 2000
)

// cutTo returns as much of a block as fits, which must be at least smallestBlock,
// and how many lines are not whole.
func (b markdownBlock) cutTo(size int) (markdownBlock, int) {
	if len(b.String()) <= size {
		return b, 0
	}
	all := b.lines
	whole := 0
	b.lines = []string{fmt.Sprintf("... %d more lines", len(all))}
	room := size - len(b.String())
	fence := 0
	b.lines = nil
	for _, line := range all {
		kept := line
		if len(line) > longestLine {
			kept = strings.ToValidUTF8(line[:longestLine], "") + "..."
		}
		fence = max(fence, len(backticksAround(kept, 3)))
		room -= len(kept) + 1
		if room < 2*fence {
			b.lines = append(b.lines, fmt.Sprintf("... %d more lines", len(all)-len(b.lines)))
			break
		}
		b.lines = append(b.lines, kept)
		if kept == line {
			whole++
		}
	}
	return b, len(all) - whole
}

// fitMarkdown writes the parts of a report in order and then the last blocks, in at most
// size bytes, and says what it had to cut. The last blocks get their room first: they are cut
// only if they would leave too little for the other parts even to start.
func fitMarkdown(size int, parts [][]markdownBlock, last []markdownBlock) string {
	if all := append(slices.Concat(parts...), last...); sizeOfAll(all) <= size {
		var out strings.Builder
		for _, block := range all {
			out.WriteString(block.String())
		}
		return out.String()
	}
	const roomForNotice = 2500
	room := size - roomForNotice
	var cuts markdownCuts
	// A part may take half of the room that is left, and more if those after it do not need it.
	roomToStart := min(smallestBlock<<(len(parts)-1), sizeOfAll(slices.Concat(parts...)))
	end := cuts.fit(last, room-roomToStart)
	room -= len(end)

	var out strings.Builder
	for i, part := range parts {
		left := room - out.Len()
		out.WriteString(cuts.fit(part, max(left/2, left-sizeOfAll(slices.Concat(parts[i+1:]...)))))
	}
	return out.String() + end + cuts.notice()
}

// markdownCuts is what a report has lost to fit.
type markdownCuts struct {
	lines int
	// headings are those of the blocks that are dropped. They are of bounded length.
	headings []string
}

// fit writes as much of some blocks as there is room for.
func (c *markdownCuts) fit(blocks []markdownBlock, room int) string {
	var out strings.Builder
	share := max(fairShare(sizesOf(blocks), room), smallestBlock)
	for _, block := range blocks {
		block, cut := block.cutTo(share)
		if text := block.String(); out.Len()+len(text) <= room {
			out.WriteString(text)
			c.lines += cut
		} else {
			c.headings = append(c.headings, block.heading)
		}
	}
	return out.String()
}

func (c *markdownCuts) notice() string {
	var what []string
	if c.lines > 0 {
		what = append(what, Counted(c.lines, "line")+" of the sections above")
	}
	if c.headings != nil {
		what = append(what, Counted(len(c.headings), "whole section")+" ("+FirstOf(c.headings, 5)+")")
	}
	return "\n**Cut to fit a comment:** " + strings.Join(what, ", and ") + ". Without `-o markdown`, kply prints it all.\n"
}

func sizesOf(blocks []markdownBlock) []int {
	sizes := make([]int, len(blocks))
	for i, block := range blocks {
		sizes[i] = len(block.String())
	}
	return sizes
}

func sizeOfAll(blocks []markdownBlock) (sum int) {
	for _, size := range sizesOf(blocks) {
		sum += size
	}
	return sum
}

// fairShare returns the size to which the largest must be cut, so that the small stay whole and all fit.
func fairShare(sizes []int, room int) int {
	slices.Sort(sizes)
	left := room
	for i, size := range sizes {
		if share := left / (len(sizes) - i); size > share {
			return share
		}
		left -= size
	}
	return room
}

func codeSpan(text string) string {
	text = OneLine(text)
	ticks := backticksAround(text, 1)
	if len(ticks) > 1 {
		// The blanks part it from a backtick at either end of the text.
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func backticksAround(text string, least int) string {
	run := 0
	for _, r := range text {
		if r == '`' {
			run++
		} else {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
