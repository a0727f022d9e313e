// Package helm loads charts, and merges and checks their values, as Helm does.
package helm
