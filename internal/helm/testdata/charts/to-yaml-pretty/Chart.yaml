apiVersion: v2
name: to-yaml-pretty
version: 1.0.0
