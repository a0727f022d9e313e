// Package hugepages asks Linux for huge pages for the start of the heap. Most
// builds fit there, and otherwise spend a third of their time on page faults.
//
// The command imports it for that effect, which is not one for a library to
// have. It depends on so little that it is initialised before the libraries
// whose own start-up takes most of a small build's memory.
package hugepages
