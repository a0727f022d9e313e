apiVersion: v2
name: schema
version: 1.0.0
dependencies: [{name: inner, version: 1.0.0, condition: inner.enabled}]
