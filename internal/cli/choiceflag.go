package cli

import (
	"errors"
	"slices"
	"strings"
)

// choiceFlag is the value of a flag that takes one of a few words. The shell offers them too.
type choiceFlag struct {
	value   *string
	initial string
	words   []string
}

// oneOf returns a choiceFlag whose default is what value holds, which need not be one of the words.
func oneOf(value *string, words ...string) choiceFlag { return choiceFlag{value, *value, words} }

func (f choiceFlag) String() string { return *f.value }

func (choiceFlag) Type() string { return "string" }

func (f choiceFlag) Set(word string) error {
	if word != f.initial && !slices.Contains(f.words, word) {
		last := len(f.words) - 1
		return errors.New("expected " + strings.Join(f.words[:last], ", ") + " or " + f.words[last])
	}
	*f.value = word
	return nil
}
