apiVersion: v2
name: no-env
version: 1.0.0
