apiVersion: v2
name: other-version
version: 1.0.0
