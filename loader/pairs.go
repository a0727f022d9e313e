package loader

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kply/kply/internal/input/remoteurl"
	"github.com/kply/kply/internal/input/snapshot"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/yamlread"
)

// kustomizeLineLimit is the length from which kustomize stops reading an env file.
const kustomizeLineLimit = 64 << 10

// pairCost is for the copies of a Pair on its way to a generator, and for its nodes.
const pairCost = 1 << 10

// Pairs returns the keys and values of a generator: its envs, literals and files.
func (d *Dir) Pairs(ctx context.Context, g settings.Generator, rep *diag.Reporter) ([]settings.Pair, error) {
	var pairs []settings.Pair
	var errs []error
	for _, entry := range g.Envs {
		more, err := load(ctx, d, &d.loader.cache.envs, entry, rep, d.loader.parseEnv)
		if errors.Is(err, fs.ErrNotExist) && strings.Contains(entry.Value, "=") {
			// The usual message would show the value.
			err = diag.Errorf(entry.At, "expected the path of an env file, found KEY=VALUE").Hint("list it under literals")
		}
		pairs = append(pairs, more...)
		errs = append(errs, err)
	}
	for _, entry := range g.Literals {
		pair, err := literalPair(entry)
		pairs = append(pairs, pair)
		errs = append(errs, err)
	}
	for _, entry := range g.Files {
		pair, err := d.filePair(ctx, entry)
		pairs = append(pairs, pair)
		errs = append(errs, err)
	}
	return pairs, errors.Join(errs...)
}

func pairAt(at source.Pos, key, value string) settings.Pair {
	return settings.Pair{Key: settings.Text{Value: key, At: at}, Value: settings.Text{Value: value, At: at}}
}

func literalPair(entry settings.Text) (settings.Pair, error) {
	key, value, ok := strings.Cut(entry.Value, "=")
	if !ok || key == "" {
		return settings.Pair{}, diag.Errorf(entry.At, "expected a literal of the form KEY=VALUE")
	}
	if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
		value = value[1:last]
	}
	return pairAt(entry.At, key, value), nil
}

func (d *Dir) filePair(ctx context.Context, entry settings.Text) (settings.Pair, error) {
	key, name, hasKey := strings.Cut(entry.Value, "=")
	if !hasKey {
		key = path.Base(entry.Value)
		name = entry.Value
	} else if key == "" || name == "" || strings.Contains(name, "=") {
		return settings.Pair{}, diag.Errorf(entry.At, "expected a file of the form PATH or KEY=PATH")
	}
	content, err := d.Bytes(ctx, settings.Text{Value: name, At: entry.At})
	if err == nil && !remoteurl.IsFile(name) {
		d.loader.Files().NoteContent(entry.At, d.files.Name(snapshot.Join(d.Path(), name)))
	}
	return pairAt(entry.At, key, string(content)), err
}

// parseEnv reads KEY=VALUE lines. Quotes and trailing blanks are part of a value.
func (l *Loader) parseEnv(name string, data []byte, rep *diag.Reporter) ([]settings.Pair, error) {
	// The text stays out of the Set of files, so that no message can show a line of it.
	f := l.Files().AddUnquoted(name, len(data))
	decoded, err := yamlread.Decode(new(source.Set), name, data)
	if err != nil {
		return nil, diag.Errorf(f.Pos(0, 0), "%s", err.Error())
	}
	text := decoded.Text
	if err := rep.Spend(f.Pos(1, 0), int64(strings.Count(text, "\n"))*pairCost); err != nil {
		return nil, err
	}
	if utf8.Valid(data) && strings.Contains(string(data), "\n") {
		// In a file whose lines end in LF, a lone CR is part of a value.
		text = strings.TrimPrefix(string(data), "\uFEFF")
	} else if !utf8.Valid(data) || strings.Contains(strings.TrimSuffix(text, "\n"), "\n") {
		rep.Warn(diag.NotPortable, f.Pos(1, 0), "it cannot read the lines of this file").Hint("save it as UTF-8, with LF or CRLF line ends")
	}
	var pairs []settings.Pair
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if !utf8.ValidString(line) {
			return nil, diag.Errorf(f.Pos(number, 0), "the line is not valid UTF-8").Hint("save the file as UTF-8")
		}
		if len(line) >= kustomizeLineLimit {
			rep.Warn(diag.NotPortable, f.Pos(number, 0), "it stops reading at a line of 64 KB").
				Hint("put the value in a file of its own, under files")
		}
		line = strings.TrimLeftFunc(strings.TrimSuffix(line, "\r"), unicode.IsSpace)
		if key, value, hasValue := strings.Cut(line, "="); key != "" && key[0] != '#' {
			pair := pairAt(f.Pos(number, 1), key, value)
			pair.Bare = !hasValue
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}
