package report

import "github.com/fatih/color"

// palette colours text, or leaves it alone.
type palette struct{ enabled bool }

func paletteOf(format Format) palette { return palette{enabled: format == Color} }

func (p palette) paint(text string, attributes ...color.Attribute) string {
	if !p.enabled {
		return text
	}
	c := color.New(attributes...)
	c.EnableColor()
	return c.Sprint(text)
}
