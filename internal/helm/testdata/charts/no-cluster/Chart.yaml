apiVersion: v2
name: no-cluster
version: 1.0.0
