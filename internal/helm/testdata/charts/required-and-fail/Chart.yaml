apiVersion: v2
name: required-and-fail
version: 1.0.0
