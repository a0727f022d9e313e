apiVersion: v2
name: files
version: 1.0.0
