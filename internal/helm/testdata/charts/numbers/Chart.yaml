apiVersion: v2
name: numbers
version: 1.0.0
