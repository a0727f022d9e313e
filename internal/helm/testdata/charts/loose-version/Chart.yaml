apiVersion: v2
name: loose-version
version: v1.2
