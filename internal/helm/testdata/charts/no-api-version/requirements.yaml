dependencies: [{name: inner, version: 1.0.0, condition: inner.enabled}]
