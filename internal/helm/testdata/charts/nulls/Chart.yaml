apiVersion: v2
name: nulls
version: 1.0.0
