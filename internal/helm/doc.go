// Package helm renders charts as Helm 3.19 and Helm 4.2 do, and tells why a field came out as it did.
//
// It runs no program, and sees no network, no environment, and no file but the system's time zones.
// It knows nothing of who installs a chart.
//
// # Rendering
//
//	files, err := new(chartfiles.Reader).Folder(fsys) // or Archive(data)
//	loader := &helm.Loader{Files: set, Outlines: new(outline.Reader)}
//	chart, err := loader.Load(helm.Source{Files: files, Name: shownAs}, helm.Helm4)
//	crds, err := chart.CRDs(ctx, supplied)
//	rendering, err := chart.Render(ctx, helm.Release{Name: "shop", Namespace: "apps", Values: supplied})
//
// Keep one Loader for a source.Set, and one Chart for all releases of a chart: it is read, parsed and compiled once.
// A dependency that the chart does not hold goes into its files first, anywhere under charts/.
//
// Package values makes the supplied values: from a file (Version.ReadValues), from a tree (values.Of), from a
// string in one (values.ReadInline), and from the syntax of --set (Map.Set). Map.Overlaid merges them.
//
// The result is that of helm template, which is told of the cluster but cannot look into it: lookup finds nothing, and every
// release is an install. What a controller then does is left to the caller: tests, hooks, Lists, repeated keys, post-rendering.
// A values schema that refers to a URL is checked as far as it can be, and Rendering.SchemaGaps says what was left out.
//
// # Places
//
// Every node of an object is located on the line of its template that printed it, and has a place that no other node has.
// Edits keep places. So the place of a field in a finished object, or that of a warning about it, is enough to ask about it.
// What an included template prints is on the line that includes it.
//
// # Through the chart
//
// A probe runs the templates again with something changed, and compares. Only Secrets cost one unasked.
//
//   - Tracer.Origins finds the values behind a field, and Tracer.OriginOfChange the one behind a change of it.
//     A value may itself have been printed by a chart, and is then followed there.
//   - Render marks each key and scalar that depends on a value with the mark of a Secret, and keeps such values out of its errors.
//     This guards against accidents. A chart that is written to do so can still tell a bit by whether a field is hidden.
//   - Release.GuardsWritten extends that to the values that a chart writes into a Secret.
//   - Rendering.Volatile lists the fields that depend on chance or the clock. Release.Repeatable makes them the same on every run.
//   - Rendering.Unread lists the values that nothing reads, with their near misses.
package helm
