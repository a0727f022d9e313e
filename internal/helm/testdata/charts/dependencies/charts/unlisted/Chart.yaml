apiVersion: v2
name: unlisted
version: 1.0.0
