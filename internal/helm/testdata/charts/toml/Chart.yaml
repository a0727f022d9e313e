apiVersion: v2
name: toml
version: 1.0.0
