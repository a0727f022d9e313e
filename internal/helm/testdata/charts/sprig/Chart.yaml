apiVersion: v2
name: sprig
version: 1.0.0
