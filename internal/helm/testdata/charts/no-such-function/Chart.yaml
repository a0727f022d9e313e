apiVersion: v2
name: no-such-function
version: 1.0.0
