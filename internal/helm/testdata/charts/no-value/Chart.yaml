apiVersion: v2
name: no-value
version: 1.0.0
