package helm

// sprig's functions for dates, on the run's clock. As in the controllers, the local zone is UTC.

import (
	"time"

	"github.com/kply/kply/internal/helm/gotemplate"
)

func addClock(library gotemplate.Library) {
	const day = "2006-01-02"
	replace := func(name string, bind func(c *chance, original any) any) {
		library[name] = library[name].Replaced(func(e *gotemplate.Execution, original any) any { return bind(runOf(e).chance, original) })
	}
	replace("now", func(c *chance, _ any) any { return c.readClock })
	replace("dateInZone", func(c *chance, _ any) any { return c.format })
	replace("date_in_zone", func(c *chance, _ any) any { return c.format })
	replace("date", func(c *chance, _ any) any {
		return func(layout string, date any) string { return c.format(layout, date, "UTC") }
	})
	replace("htmlDate", func(c *chance, _ any) any { return func(date any) string { return c.format(day, date, "UTC") } })
	replace("htmlDateInZone", func(c *chance, _ any) any {
		return func(date any, zone string) string { return c.format(day, date, zone) }
	})
	replace("ago", func(c *chance, _ any) any {
		return func(date any) string { return c.readClock().Sub(c.timeOf(date)).Round(time.Second).String() }
	})
	replace("durationRound", func(c *chance, original any) any {
		return func(duration any) string {
			if since, ok := duration.(time.Time); ok {
				duration = int64(c.readClock().Sub(since))
			}
			return original.(func(any) string)(duration)
		}
	})
	parse := func(layout, text string) (time.Time, error) { return time.ParseInLocation(layout, text, time.UTC) }
	replace("mustToDate", func(*chance, any) any { return parse })
	replace("toDate", func(*chance, any) any {
		return func(layout, text string) time.Time {
			parsed, _ := parse(layout, text) // As in sprig, a failure is the zero time.
			return parsed
		}
	})
}

func (c *chance) readClock() time.Time {
	c.wasUsed = true
	return c.now
}

// timeOf takes seconds since 1970 too. Anything else, even a number from a file of values, is the present to sprig.
func (c *chance) timeOf(date any) time.Time {
	switch date := date.(type) {
	case time.Time:
		return date
	case int:
		return time.Unix(int64(date), 0)
	case int64:
		return time.Unix(date, 0)
	}
	return c.readClock()
}

func (c *chance) format(layout string, date any, zone string) string {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		location = time.UTC
	}
	return c.timeOf(date).In(location).Format(layout)
}
