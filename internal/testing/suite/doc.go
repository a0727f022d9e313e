// Package suite holds the tests of the whole product: builds against kustomize, properties of
// random trees and clusters, limits, the manual's examples, the layout and the public API.
package suite
