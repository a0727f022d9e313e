package helm

import (
	"cmp"

	"github.com/kply/kply/internal/helm/jsonschema"
	"github.com/kply/kply/internal/helm/values"
)

// Offer is a key that the values of a release may have.
type Offer struct {
	jsonschema.Property
	// Default is nil if the chart has none.
	Default *values.Value
}

// Offers returns the keys that the chart's defaults, its schema and its dependencies have for the map at a path.
// A step of the path may be jsonschema.Item.
func (c *Chart) Offers(path []string) map[string]Offer {
	offers := map[string]Offer{}
	c.addOffers(offers, path)
	return offers
}

// addOffers leaves what is there already, since a parent's defaults win.
func (c *Chart) addOffers(offers map[string]Offer, path []string) {
	for key, value := range c.defaultsAt(path) {
		offer := offers[key]
		offer.Default = cmp.Or(offer.Default, value)
		offers[key] = offer
	}
	for key, property := range c.propertiesAt(path) {
		offer := offers[key]
		if offer.Description == "" && offer.Type == "" && offer.Choices == nil {
			offer.Property = property
		}
		offers[key] = offer
	}

	for _, subchart := range c.subcharts {
		for _, name := range c.namesOf(subchart) {
			switch {
			case len(path) == 0 && !subchart.metadata.isLibrary():
				offer := offers[name]
				offer.Description = cmp.Or(offer.Description, subchart.metadata.Description)
				offers[name] = offer
			case len(path) == 0:
			case path[0] == name:
				subchart.addOffers(offers, path[1:])
			case path[0] == "global":
				subchart.addOffers(offers, path)
			}
		}
	}
}

func (c *Chart) defaultsAt(path []string) values.Map {
	at := &values.Value{Data: c.defaults}
	for _, key := range path {
		if key == jsonschema.Item {
			key = "0"
		}
		at = at.Child(key)
	}
	if at == nil {
		return nil
	}
	m, _ := at.Data.(values.Map)
	return m
}

// propertiesAt passes over a schema that is faulty, which a rendering reports.
func (c *Chart) propertiesAt(path []string) map[string]jsonschema.Property {
	if c.schema == nil {
		return nil
	}
	schema, err := c.schema()
	if err != nil {
		return nil
	}
	return schema.Properties(path)
}

// namesOf returns the keys under which a subchart gets values: its aliases, or else its name.
func (c *Chart) namesOf(subchart *Chart) (names []string) {
	for _, d := range c.metadata.Dependencies {
		if d.Accepts(subchart.metadata) {
			names = append(names, cmp.Or(d.Alias, d.Name))
		}
	}
	if names == nil {
		return []string{subchart.metadata.Name}
	}
	return names
}
