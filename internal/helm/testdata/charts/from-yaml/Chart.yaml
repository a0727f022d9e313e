apiVersion: v2
name: from-yaml
version: 1.0.0
