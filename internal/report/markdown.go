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
	all, whole := b.lines, 0
	b.lines = []string{fmt.Sprintf("... %d more lines", len(all))}
	room, fence := size-len(b.String()), 0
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

// fitMarkdown writes the parts of a report in order, in at most size bytes, and
// says what it had to cut. A part may take half of the room that is left, and
// more if those after it do not need it.
func fitMarkdown(size int, parts ...[]markdownBlock) string {
	var out strings.Builder
	if all := slices.Concat(parts...); total(sizesOf(all)) <= size {
		for _, block := range all {
			out.WriteString(block.String())
		}
		return out.String()
	}
	const roomForNotice = 2500
	var dropped []string
	cutLines := 0
	for i, part := range parts {
		room := size - roomForNotice - out.Len()
		room = max(room/2, room-total(sizesOf(slices.Concat(parts[i+1:]...))))
		share := max(fairShare(sizesOf(part), room), smallestBlock)
		for _, block := range part {
			block, cut := block.cutTo(share)
			if text := block.String(); len(text) <= room {
				out.WriteString(text)
				room, cutLines = room-len(text), cutLines+cut
			} else {
				dropped = append(dropped, block.heading)
			}
		}
	}
	return out.String() + cutNotice(cutLines, dropped)
}

// cutNotice takes headings, which are of bounded length.
func cutNotice(lines int, dropped []string) string {
	var what []string
	if lines > 0 {
		what = append(what, Counted(lines, "line")+" of the sections above")
	}
	if dropped != nil {
		what = append(what, Counted(len(dropped), "whole section")+" ("+FirstOf(dropped, 5)+")")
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

func total(sizes []int) (sum int) {
	for _, size := range sizes {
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
