apiVersion: v2
name: chart-object
version: 1.2.3-rc.1+build.4
appVersion: 1.10
description: A chart
type: application
home: https://shop.example
keywords: [a, b]
sources: [https://git.example/a]
maintainers: [{name: A, email: a@example.com}]
annotations: {example.com/a: b}
kubeVersion: ">=1.20.0-0"
unknown: field
dependencies: [{name: inner, version: 1.x, condition: inner.enabled, tags: [t]}]
