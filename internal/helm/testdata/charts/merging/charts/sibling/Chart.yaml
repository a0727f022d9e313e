apiVersion: v2
name: sibling
version: 1.0.0
