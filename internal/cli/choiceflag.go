package cli

import (
	"errors"
	"slices"
	"strings"
)

// choiceFlag is the value of a flag that takes one of a few words. The shell offers them too.
type choiceFlag struct {
	get     func() string
	set     func(string)
	initial string
	words   []string
}

// oneOf returns a choiceFlag whose default is what value holds, which need not be one of the words.
func oneOf[Word ~string](value *Word, words ...Word) choiceFlag {
	f := choiceFlag{
		get:     func() string { return string(*value) },
		set:     func(word string) { *value = Word(word) },
		initial: string(*value),
	}
	for _, word := range words {
		f.words = append(f.words, string(word))
	}
	return f
}

func (f choiceFlag) String() string { return f.get() }

func (choiceFlag) Type() string { return "string" }

func (f choiceFlag) Set(word string) error {
	if word != f.initial && !slices.Contains(f.words, word) {
		last := len(f.words) - 1
		return errors.New("expected " + strings.Join(f.words[:last], ", ") + " or " + f.words[last])
	}
	f.set(word)
	return nil
}
