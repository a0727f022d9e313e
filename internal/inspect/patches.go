package inspect

import (
	"unicode/utf8"

	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// patchLinks lead from a patch, and from its entry, to the name of each object that it is applied to.
func (in *Inspector) patchLinks(users []user) (links []link) {
	texts := map[string][]string{}
	blockAt := func(first source.Pos) extent {
		at := in.locate(first)
		if texts[at.File] == nil {
			texts[at.File] = Lines(in.files, at.File)
		}
		return linesFrom(at, endOfBlock(texts[at.File], at))
	}
	for _, u := range users {
		for _, object := range everyObject(u.Target) {
			name := node.Get(firstState(object), "metadata", "name")
			target := extent{Span: Span{Location: in.locate(source.Of(name)), Length: utf8.RuneCountInString(node.Text(name))}}
			target.lastLine = target.Line
			for _, revision := range object.Revisions() {
				if step := revision.Step; step.Patch != nil {
					links = append(links,
						link{use: blockAt(source.Of(step.Patch)), declaration: target},
						link{use: blockAt(step.At), declaration: target, isOneWay: true})
				}
			}
		}
	}
	return links
}
