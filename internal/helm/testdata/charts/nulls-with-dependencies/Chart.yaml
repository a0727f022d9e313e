apiVersion: v2
name: nulls-with-dependencies
version: 1.0.0
dependencies: [{name: inner, version: 1.0.0}]
