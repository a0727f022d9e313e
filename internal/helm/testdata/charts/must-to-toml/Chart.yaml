apiVersion: v2
name: must-to-toml
version: 1.0.0
