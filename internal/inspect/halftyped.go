package inspect

import (
	"context"
	"maps"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/pairing"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// Half-typed text breaks every build that reads it. So questions are put to another State, in which
// such a file has the last text that was YAML. A diff of the two texts tells which line is which.

// noteParsable keeps the texts that are YAML. A file that never was, such as a template, has none.
func (s *Session) noteParsable(unsaved map[string]string) {
	maps.DeleteFunc(s.parsable, func(path, _ string) bool {
		_, isOpen := unsaved[path]
		return !isOpen
	})
	for path, text := range unsaved {
		earlier, hasEarlier := s.parsable[path]
		switch {
		case hasEarlier && earlier == text:
		case s.state != nil && s.state.unsaved[path] == text && text != "":
		case isYAML([]byte(text)):
			s.parsable[path] = text
		case !hasEarlier:
			saved, err := s.disk.ReadFile(path)
			if err == nil && isYAML(saved) {
				s.parsable[path] = string(saved)
			}
		}
	}
}

func isYAML(data []byte) bool {
	text, err := yamlread.Decode(new(source.Set), "", data)
	if err == nil {
		_, err = yamlread.Documents(text, new(diag.Reporter).Spending(budget.New(budget.Aside)))
	}
	return err == nil
}

// Inspector returns one for the State of the last Update.
func (s *Session) Inspector(ctx context.Context) (_ *Inspector, err error) {
	if s.state.inspector == nil {
		s.state.inspector, err = s.inspectorOf(ctx, s.soundTexts())
	}
	return s.state.inspector, err
}

func (s *Session) soundTexts() map[string]string {
	texts := map[string]string{}
	maps.Copy(texts, s.state.unsaved)
	maps.Copy(texts, s.parsable)
	return texts
}

// inspectorOf returns one for which some texts stand in for the unsaved ones.
func (s *Session) inspectorOf(ctx context.Context, texts map[string]string) (*Inspector, error) {
	now, sound := s.state, s.state
	if !maps.Equal(texts, now.unsaved) {
		var err error
		sound, err = s.evaluate(ctx, texts)
		if err != nil {
			return nil, err
		}
	}

	in := &Inspector{files: sound.Files, evaluation: sound.evaluation, views: sound.views, moves: map[string]lineMoves{}}
	for path, text := range texts {
		if text != now.unsaved[path] {
			name := now.Files.Name(path)
			pairs := pairing.InOrder(Lines(sound.Files, name), Lines(now.Files, name), func(line string) string { return line })
			in.moves[name] = lineMoves{toSound: pairs.OldOf, toTyped: pairs.NewOf}
		}
	}
	return in, nil
}

// lineMoves holds the counterpart of each line, from 0 on.
type lineMoves struct{ toSound, toTyped []int }

// sound returns a place of the typed text in the one that was evaluated. For a line that is new, that is the line above.
func (in *Inspector) sound(at source.Location) (_ source.Location, isSameLine bool) {
	moves, hasMoved := in.moves[at.File]
	if !hasMoved {
		return at, true
	}
	at.Line, isSameLine = counterpart(moves.toSound, at.Line)
	return at, isSameLine
}

// asTyped is the way back.
func (in *Inspector) asTyped(at source.Location) source.Location {
	if moves, hasMoved := in.moves[at.File]; hasMoved {
		at.Line, _ = counterpart(moves.toTyped, at.Line)
	}
	return at
}

func counterpart(others []int, line int) (other int, isSameLine bool) {
	for i := min(line, len(others)) - 1; i >= 0; i-- {
		if others[i] != pairing.None {
			return others[i] + 1, i == line-1
		}
	}
	return 1, false
}
