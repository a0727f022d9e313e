apiVersion: v2
name: library-alone
version: 1.0.0
type: library
