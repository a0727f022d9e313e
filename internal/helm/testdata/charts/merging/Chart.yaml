apiVersion: v2
name: merging
version: 1.0.0
