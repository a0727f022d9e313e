package advice

import (
	"regexp"
	"strings"
	"sync"

	"github.com/kply/kply/internal/build"
	"github.com/kply/kply/internal/kustomize/settings"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/yaml/secret"
)

// variableName fits the usual name of a variable, and hardly a line of a value.
var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_][\w.-]{0,39}$`) })

// comment fits the start of one, and not a colour or a number such as #fff or #4.
var comment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)[ \t]#([ \t]|[a-f]*[g-z])`) })

// envLines warns of lines that a shell or a dotenv library would read otherwise.
// A line that is not plainly KEY=VALUE may be part of a value, and is never shown.
func envLines(envs build.WrittenEnvs, rep *diag.Reporter) {
	// After such a line, what looks like a key may be none.
	doubtful := false
	for i := 0; i < len(envs.Lines); i++ {
		line := envs.Lines[i]
		key := line.Key.Value
		name := "this line"
		if !doubtful && variableName().MatchString(key) && (!envs.IsSecret || strings.Trim(line.Value.Value, "=") != "") {
			name = key
		}
		switch rest := continuation(envs.Lines[i:]); {
		case rest > 0:
			rep.Warn(diag.EnvFileLine, envs.Lines[i+1].Key.At, "a value ends with its line, and this one becomes a key").
				Also(line.Key.At, "the value begins here").Hint("put the value in a file of its own, and list that under files")
			i += rest
			doubtful = true
		case strings.HasPrefix(key, "export ") && !line.Bare:
			rep.Warn(diag.EnvFileLine, line.Key.At, "export becomes part of the key").Hint("remove the word")
		case !line.Bare && !secret.IsKey(key) && secret.IsKey(strings.TrimSpace(key)):
			rep.Warn(diag.EnvFileLine, line.Key.At, "the blank before = becomes part of the key").Hint("remove the blanks around =")
		case !secret.IsKey(key):
			rep.Warn(diag.EnvFileLine, line.Key.At, "it becomes a key that no server takes")
			doubtful = true
		case line.Bare:
			rep.Warn(diag.EnvFileLine, line.Key.At, "%s has no =, and gets an empty value", name).
				Hint("give it a value, or end it with = if empty is meant")
		default:
			envValue(line.Value, name, rep)
		}
	}
}

// continuation counts the lines after the first that are meant to be part of its value.
func continuation(lines []settings.Pair) int {
	var isEnd func(text string) bool
	switch value := lines[0].Value.Value; {
	case value != "" && isQuote(value[0]) && strings.Count(value, value[:1]) == 1:
		isEnd = func(text string) bool {
			return strings.HasSuffix(text, value[:1]) && strings.Count(text, value[:1])%2 == 1
		}
	case strings.HasPrefix(value, "-----BEGIN ") && !strings.Contains(value, "-----END "):
		isEnd = func(text string) bool { return strings.HasPrefix(text, "-----END ") }
	case strings.HasSuffix(value, `\`) && len(lines) > 1 && (lines[1].Bare || !secret.IsKey(lines[1].Key.Value)):
		isEnd = func(text string) bool { return !strings.HasSuffix(text, `\`) }
	default:
		return 0
	}
	// The bound keeps the work linear if many values never end.
	for i, line := range lines[1:min(len(lines), 1000)] {
		if isEnd(strings.TrimSpace(line.Key.Value + line.Value.Value)) {
			return i + 1
		}
	}
	return 0
}

func envValue(value settings.Text, name string, rep *diag.Reporter) {
	text := strings.TrimRight(value.Value, " \t")
	before := text
	if at := comment().FindStringIndex(text); at != nil {
		before = text[:at[0]]
	}
	isWord := !strings.ContainsAny(strings.TrimSpace(before), " \t")
	switch {
	case isQuoted(strings.TrimSpace(text)), isQuoted(strings.TrimSpace(before)):
		rep.Warn(diag.EnvFileValue, value.At, "the quotes of %s", name).Hint("remove them: unlike literals, an env file keeps its quotes")
	case before != text && isWord && (text[0] != '#' || strings.Contains(text, " # ")): // Not #alerts #ops.
		rep.Warn(diag.EnvFileValue, value.At, "the comment after %s", name).Hint("put the comment on a line of its own")
	case text != value.Value && text != "" && isWord && !strings.HasSuffix(value.Value, ": "): // Not a prefix, such as "note: ".
		rep.Warn(diag.EnvFileValue, value.At, "the blanks at the end of %s", name).Hint("remove them")
	case text != strings.TrimLeft(text, " \t") && isWord:
		rep.Warn(diag.EnvFileValue, value.At, "the blanks after the = of %s", name).Hint("remove them")
	}
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// isQuoted reports whether text is wholly in one pair of quotes.
func isQuoted(text string) bool {
	last := len(text) - 1
	return last > 0 &&
		isQuote(text[0]) &&
		text[last] == text[0] &&
		!strings.Contains(strings.ReplaceAll(text[1:last], `\`+text[:1], ""), text[:1])
}
