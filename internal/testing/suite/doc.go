// Package suite holds tests of the whole product. They use only the library's documented calls,
// so they hold however the packages below it are arranged.
package suite
