package function

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kply/kply/internal/support/budget"
	"github.com/kply/kply/internal/support/child"
	"github.com/kply/kply/internal/support/diag"
	"github.com/kply/kply/internal/support/scratch"
	"github.com/kply/kply/internal/support/source"
	"github.com/kply/kply/internal/yaml/node"
)

// maxVariable is the longest NAME=VALUE that Linux passes to a program.
const maxVariable = 128<<10 - 1

// loadLegacy finds an exec plugin by the apiVersion and kind of its configuration.
func loadLegacy(config Config) (*Program, error) {
	kind := node.Text(config.Object, "kind")
	program, err := findPlugin(node.Text(config.Object, "apiVersion"), kind)
	if err != nil {
		return nil, err
	}
	args, err := legacyArgs(config)
	if err != nil {
		return nil, err
	}
	label := "plugin " + kind
	return &Program{Label: label, Path: program, Run: func(ctx context.Context, objects []byte) ([]byte, error) {
		root, err := config.Dir(ctx)
		if err != nil {
			return nil, err
		}
		dir, remove, err := scratch.Dir(ctx, "", "kply-plugin-")
		if err != nil {
			return nil, err
		}
		defer remove()
		file := filepath.Join(dir, "config")
		if err := os.WriteFile(file, config.Text, 0o600); err != nil {
			return nil, err
		}
		env := append(os.Environ(), "KUSTOMIZE_PLUGIN_CONFIG_ROOT="+root)
		if variable := "KUSTOMIZE_PLUGIN_CONFIG_STRING=" + string(config.Text); len(variable) <= maxVariable {
			env = append(env, variable)
		}
		return child.Command{
			Label: label, Path: program, Args: append([]string{file}, args...),
			Dir: root, Env: env, Stdin: objects, Budget: budget.From(ctx),
		}.Output(ctx)
	}}, nil
}

func findPlugin(apiVersion, kind string) (string, error) {
	inside := filepath.Join(filepath.FromSlash(apiVersion), strings.ToLower(kind), kind)
	if !filepath.IsLocal(inside) {
		return "", errors.New("apiVersion and kind lead outside the plugin folder")
	}
	home := pluginHome()
	if home == "" {
		return "", diag.Errorf(source.Pos{}, "cannot find plugin %s: there is no plugin folder", kind).
			Hint("set KUSTOMIZE_PLUGIN_HOME, or install it as ~/.config/kustomize/plugin/" + filepath.ToSlash(inside))
	}
	program, err := filepath.Abs(filepath.Join(home, inside))
	if err != nil {
		return "", err
	}
	info, err := os.Stat(program)
	switch {
	case err == nil && info.Mode()&0o111 == 0 && runtime.GOOS != "windows":
		return "", fmt.Errorf("plugin %s is not executable", program)
	case err == nil:
		return program, nil
	case exists(program + ".so"):
		return "", diag.Errorf(source.Pos{}, "%s.so is a Go plugin, which only the kustomize that it was compiled for can load", program).
			Hint("build it as a program, and install that as " + program)
	}
	return "", fmt.Errorf("cannot find plugin %s: expected a program at %s", kind, program)
}

// pluginHome returns the first of kustomize's plugin folders that exists, or "".
func pluginHome() string {
	candidates := []string{os.Getenv("KUSTOMIZE_PLUGIN_HOME")}
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		candidates = append(candidates, filepath.Join(config, "kustomize", "plugin"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		candidates = append(candidates, filepath.Join(home, ".config", "kustomize", "plugin"), filepath.Join(home, "kustomize", "plugin"))
	}
	for _, dir := range candidates {
		if exists(dir) {
			return dir
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func legacyArgs(config Config) ([]string, error) {
	var fields struct {
		ArgsOneLiner string `json:"argsOneLiner"`
		ArgsFromFile string `json:"argsFromFile"`
	}
	if sigsyaml.Unmarshal(config.Text, &fields) != nil {
		return nil, errors.New("argsOneLiner and argsFromFile must be strings")
	}
	args, ok := splitWords(fields.ArgsOneLiner)
	if !ok {
		return nil, diag.Errorf(source.Of(node.Get(config.Object, "argsOneLiner")), "argsOneLiner has an unclosed quote")
	}
	if fields.ArgsFromFile == "" {
		return args, nil
	}
	file, err := config.ReadText(fields.ArgsFromFile)
	if err != nil {
		return nil, diag.At(source.Of(node.Get(config.Object, "argsFromFile")), err)
	}
	for line := range strings.SplitSeq(file.Text, "\n") {
		if arg := strings.TrimLeft(line, " "); arg != "" {
			args = append(args, arg)
		}
	}
	return args, nil
}

// splitWords splits at spaces much as a shell does. Unlike a shell, and like
// kustomize, it drops empty words and ends at any unquoted "#".
func splitWords(line string) (words []string, ok bool) {
	var word []rune
	endWord := func() {
		if len(word) > 0 {
			words = append(words, string(word))
			word = nil
		}
	}
	runes := []rune(line)
	// take adds to the word the rune at i, or the one that it escapes, and returns the next place.
	take := func(i int, escapes bool) int {
		if escapes && runes[i] == '\\' {
			i++
		}
		word = append(word, runes[i:min(i+1, len(runes))]...)
		return i + 1
	}
	for i := 0; i < len(runes) && runes[i] != '#'; {
		switch c := runes[i]; {
		case unicode.IsSpace(c):
			endWord()
			i++
		case c == '"' || c == '\'':
			for i++; i < len(runes) && runes[i] != c; {
				i = take(i, c == '"')
			}
			if i >= len(runes) {
				return nil, false
			}
			i++
		default:
			i = take(i, true)
		}
	}
	endWord()
	return words, true
}
