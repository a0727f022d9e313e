apiVersion: v2
name: trailing-space
version: 1.0.0
