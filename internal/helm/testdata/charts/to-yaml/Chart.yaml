apiVersion: v2
name: to-yaml
version: 1.0.0
