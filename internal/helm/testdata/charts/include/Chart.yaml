apiVersion: v2
name: include
version: 1.0.0
