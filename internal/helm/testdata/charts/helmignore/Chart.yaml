apiVersion: v2
name: helmignore
version: 1.0.0
