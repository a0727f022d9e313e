package gotemplate

import (
	"context"
	"math"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Cost foresees the most that a call takes, whatever its arguments are. The
// factors in those below were measured, and rounded up.
type Cost func(Arguments) Estimate

// Arguments are those of one call. A method that passes a limit ends the call, by a panic that the Execution recovers.
type Arguments struct {
	execution *Execution
	values    []any
}

// Context returns that of the Execution.
func (a Arguments) Context() context.Context { return a.execution.Context() }

// Len returns how many there are.
func (a Arguments) Len() int { return len(a.values) }

// Range returns those from one index up to another.
func (a Arguments) Range(from, to int) Arguments { return Arguments{a.execution, a.values[from:to]} }

// Text returns one that is a string.
func (a Arguments) Text(i int) string { return a.values[i].(string) }

// Value returns one of any type.
func (a Arguments) Value(i int) any { return a.values[i] }

// Int returns one that is an int.
func (a Arguments) Int(i int) int { return a.values[i].(int) }

// Size returns that of all together.
func (a Arguments) Size() Size {
	size, err := a.execution.measure(a.values...)
	if err != nil {
		panic(err)
	}
	return size
}

// Afford pays for work that a Cost is about to do itself.
func (a Arguments) Afford(estimate Estimate) {
	if err := a.execution.admit(estimate); err != nil {
		panic(err)
	}
}

// length returns that of a string, a list or a map, and 0 for anything else.
func (a Arguments) length(i int) float64 {
	length, _ := lengthOf(a.values[i])
	return float64(length)
}

// textLength returns the total length of those that are strings.
func (a Arguments) textLength() (total float64) {
	for _, v := range a.values {
		if text, ok := v.(string); ok {
			total += float64(len(text))
		}
	}
	return total
}

// keyText returns the total length of a map's keys.
func keyText(value any) (total float64) {
	v := reflect.ValueOf(value)
	if dict, ok := value.(dict); ok {
		for key := range dict {
			total += float64(len(key))
		}
	} else if v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String {
		for entry := v.MapRange(); entry.Next(); {
			total += float64(entry.Key().Len())
		}
	}
	return total
}

// Linear returns the Cost of a function that reads only its strings: so much work and memory for each of their bytes.
func Linear(work Steps, memory float64) Cost {
	return func(a Arguments) Estimate {
		length := a.textLength() + 16
		return Estimate{Work: work * length, Memory: memory * length}
	}
}

// Plus returns a Cost that is higher by a fixed amount of work.
func (c Cost) Plus(work Steps) Cost {
	return func(a Arguments) Estimate { return c(a).plus(Estimate{Work: work}) }
}

// Shallow is the Cost of a function that goes through the items of its lists and maps, or sorts their keys, but looks into none.
func Shallow(a Arguments) Estimate {
	var total Estimate
	for i, v := range a.values {
		items := a.length(i)
		own := Estimate{}
		switch reflect.ValueOf(v).Kind() {
		case reflect.String:
			own.Work = items
		case reflect.Map:
			own = Estimate{Work: (30*items + keyText(v)/8) * math.Log2(items+8), Memory: 2 * memoryPerNode * items}
		default:
			own = Estimate{Work: 40 * items, Memory: memoryPerNode / 2 * items}
		}
		a.Afford(Estimate{Work: own.Work}) // There may be very many arguments.
		total.Memory += own.Memory
	}
	return total.plus(Estimate{Memory: memoryPerNode})
}

// Printing is the Cost of a function that may print its arguments whole, if only into an error.
func Printing(a Arguments) Estimate { return printing(a.Size()) }

func printing(s Size) Estimate {
	return Estimate{Work: 500*s.Nodes + 2*s.Text, Memory: 2 * s.Bytes()}
}

// escaping is Printing for a function that may write a byte as \u003c.
func escaping(a Arguments) Estimate {
	s := a.Size()
	return printing(s).plus(Estimate{Work: 40 * s.Text, Memory: 12 * s.Text})
}

// Encoding is the Cost of a function that writes its arguments as YAML, JSON or the like, or copies them.
func Encoding(a Arguments) Estimate {
	s := a.Size()
	// Every other byte of a string may start a line, with the indentation of its depth.
	indentation := float64(s.Depth) * (4*s.Nodes + s.Text)
	return Estimate{Work: 3000*(s.Nodes+3) + 100*s.Text + indentation, Memory: 16*memoryPerNode*s.Nodes + 12*s.Text + indentation}
}

// Decoding is the Cost of a function that reads its strings as JSON or the like, where nothing refers to anything else.
func Decoding(a Arguments) Estimate {
	var total Estimate
	for _, v := range a.values {
		if text, ok := v.(string); ok {
			total = total.plus(decoding(a, text))
		}
	}
	return total
}

func decoding(a Arguments, text string) Estimate {
	a.Afford(Estimate{Work: 100 * float64(len(text))})
	nodes := 1.0
	for _, mark := range []string{",", ":", "[", "{", "- ", "-\n", "-\r", "-\t", "?"} {
		nodes += float64(strings.Count(text, mark))
	}
	return Estimate{Work: 3000 * (nodes + 3), Memory: 8*memoryPerNode*nodes + 12*float64(len(text))}
}

// DecodingYAML is the Cost of a function that reads its first argument as YAML, and expands the aliases.
func DecodingYAML(a Arguments) Estimate {
	text := a.Text(0)
	plain := decoding(a, text)
	if !strings.Contains(text, "&") || !strings.Contains(text, "*") {
		return plain
	}
	a.Afford(plain)
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil {
		// Another parser may accept it, and each alias may double it.
		times := math.Exp2(float64(min(strings.Count(text, "*"), 64)))
		return Estimate{Work: times * plain.Work, Memory: times * plain.Memory}
	}
	s := expandedSize(&document, map[*yaml.Node]Size{})
	return Estimate{Work: 3000*s.Nodes + 100*s.Text, Memory: 8*memoryPerNode*s.Nodes + 12*s.Text}
}

// expandedSize keeps that of each anchor, which comes before its aliases. One within its own anchor is an error to every decoder.
func expandedSize(n *yaml.Node, anchors map[*yaml.Node]Size) Size {
	if n.Kind == yaml.AliasNode {
		return anchors[n.Alias]
	}
	s := Size{Nodes: 1, Text: float64(len(n.Value))}
	for _, child := range n.Content {
		below := expandedSize(child, anchors)
		s.Nodes += below.Nodes
		s.Text += below.Text
	}
	if n.Anchor != "" {
		anchors[n] = s
	}
	return s
}

// formatting is the Cost of printf.
func formatting(a Arguments) Estimate {
	// fmt takes no greater width or precision, and no value is longer than longestNumber for its type alone.
	const widest, longestNumber = 1e6, 400
	format := a.Text(0)
	a.Afford(Estimate{Work: 10 * float64(len(format))})
	verbs := 0.0
	padding := 0.0
	readsAgain := false
	for _, rest, found := strings.Cut(format, "%"); found; _, rest, found = strings.Cut(rest, "%") {
		verbs++
		number := 0.0
		for ; rest != "" && strings.IndexByte("+-# .*[]0123456789", rest[0]) >= 0; rest = rest[1:] {
			switch c := rest[0]; {
			case c >= '0' && c <= '9':
				number = min(10*number+float64(c-'0'), 10*widest)
				continue
			case c == '*':
				padding += widest
			case c == '[':
				readsAgain = true
			}
			padding += number
			number = 0
		}
		padding += number
	}
	s := a.Range(1, a.Len()).Size()
	// A width applies to each item of a list.
	once := printing(s).plus(Estimate{Work: 8 * s.Text, Memory: 8*s.Text + longestNumber*s.Nodes})
	times := 1.0
	if readsAgain {
		times = verbs + 1
	}
	padded := padding * (s.Nodes + 1)
	return Estimate{Work: times*once.Work + 100*verbs + padded, Memory: times*once.Memory + 16*float64(len(format)) + 4*padded}
}
