apiVersion: v2
name: must-to-yaml
version: 1.0.0
