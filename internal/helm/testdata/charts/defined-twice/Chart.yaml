apiVersion: v2
name: defined-twice
version: 1.0.0
